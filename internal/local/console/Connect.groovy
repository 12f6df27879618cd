import groovy.json.JsonSlurper
import io.netty.handler.ssl.SslContextBuilder
import java.security.KeyFactory
import java.security.KeyStore
import java.security.cert.CertificateFactory
import java.security.cert.X509Certificate
import java.security.spec.PKCS8EncodedKeySpec
import java.util.concurrent.TimeUnit
import javax.net.ssl.TrustManagerFactory
import javax.net.ssl.X509TrustManager
import org.apache.groovy.groovysh.CommandSupport
import org.apache.groovy.groovysh.ExitNotification
import org.apache.groovy.groovysh.Groovysh
import org.apache.http.conn.ssl.DefaultHostnameVerifier
import org.apache.tinkerpop.gremlin.driver.Cluster
import org.apache.tinkerpop.gremlin.jsr223.console.RemoteAcceptor
import org.apache.tinkerpop.gremlin.jsr223.console.RemoteException
import org.apache.tinkerpop.gremlin.util.ser.GraphBinaryMessageSerializerV1
import org.codehaus.groovy.control.CompilationUnit
import org.codehaus.groovy.control.Phases

/** Is a console command, since only those are handed the shell. settings.go has its settings. */
class Connect extends CommandSupport {
    Connect(Groovysh shell) { super(shell, ':connect', ':jgload') }

    String getDescription() { 'Is how jgload connected this console' }

    String getUsage() { '' }

    String getHelp() { description }

    Object execute(List<String> args) {
        registry.remove(this)
        def settings = new JsonSlurper().parseText(new File('/dev/fd/3').getText('UTF-8'))
        try {
            connect(settings)
        } catch (Exception failure) {
            quit('connecting the console: ' + failure.message)
        }
        if (settings.interactive) {
            shell.mediator.currentRemote().interactive = true
            io.out.println("g and graph are '$settings.graph' at $settings.host:$settings.port. Try g.V().limit(3).elementMap(); :exit leaves.")
        } else {
            runPipe()
        }
        null
    }

    private void connect(settings) {
        def serializer = new GraphBinaryMessageSerializerV1()
        serializer.configure([serializeResultToString: true], null)
        def builder = Cluster.build(settings.host).port(settings.port as int).path(settings.path)
            .serializer(serializer).maxContentLength(1 << 30)
        if (settings.user) {
            // The header is for a proxy in front of the server.
            def basic = 'Basic ' + "$settings.user:$settings.password".getBytes('UTF-8').encodeBase64()
            builder.credentials(settings.user, settings.password).requestInterceptor { it.headers().set('Authorization', basic); it }
        }
        if (settings.tls) {
            builder.enableSsl(true).sslContext(encryption(settings.tls, settings.host))
        }
        def cluster = builder.create(), session = UUID.randomUUID().toString()
        shell.interp.context.setVariable('cluster', cluster)
        shell.execute(':remote connect tinkerpop.server cluster session-managed ' + session)

        def mediator = shell.mediator, remote = mediator.currentRemote()
        remote.configure(['alias', 'graph', settings.graph])
        mediator.remotes[mediator.position] = new GraphRemote(
            remote: remote, cluster: cluster, session: session, shell: shell, ownImports: shell.imports.toList())
        mediator.localEvaluation = false
        mediator.currentRemote().submit(['[]'])
        onlyParseHere(shell.interp, mediator)
    }

    /** To see whether a statement is complete, the console would run it on this machine too, and fail at the server's classes. */
    private static void onlyParseHere(interpreter, mediator) {
        def evaluate = interpreter.metaClass.getMetaMethod('evaluate', Collection)
        interpreter.metaClass.evaluate = { Collection lines ->
            if (mediator.localEvaluation) {
                return evaluate.invoke(interpreter, [lines] as Object[])
            }
            def unit = new CompilationUnit()
            unit.addSource('input', lines.join('\n'))
            unit.compile(Phases.CONVERSION)
        }
    }

    private static encryption(tls, String host) {
        def read = { CertificateFactory.getInstance('X.509').generateCertificate(new ByteArrayInputStream(it.decodeBase64())) }
        KeyStore store = null
        if (tls.cas) {
            store = KeyStore.getInstance('JKS')
            store.load(null, null)
            tls.cas.each { store.setCertificateEntry('ca' + store.size(), read(it)) }
        }
        def factory = TrustManagerFactory.getInstance(TrustManagerFactory.defaultAlgorithm)
        factory.init((KeyStore) store)
        def builder = SslContextBuilder.forClient().trustManager(new Trust(signatures: factory.trustManagers[0], host: tls.anyHost ? null : host))
        if (tls.chain) {
            def chain = tls.chain.collect(read) as X509Certificate[]
            builder.keyManager(KeyFactory.getInstance(chain[0].publicKey.algorithm).generatePrivate(new PKCS8EncodedKeySpec(tls.key.decodeBase64())), chain)
        }
        builder.build()
    }

    /** Replaces the console's own loop, which would print prompts, and take the line after an error as an answer. */
    private void runPipe() {
        shell.mediator.console.showShellEvaluationOutput(true)
        def input = System.in.newReader('UTF-8'), number = 0
        try {
            for (String line; (line = input.readLine()) != null; ) {
                number++
                shell.execute(line)
            }
        } catch (ExitNotification ignored) {
            return
        } catch (Throwable failure) {
            quit("line $number: ${failure.message ?: failure}")
        }
        if (shell.buffers.current()) {
            quit("line $number: the input ends inside a statement")
        }
    }

    private void quit(String message) {
        io.out.flush()
        System.err.println('jgload: ' + GraphRemote.escapeControls(message.replaceAll(/\s+/, ' ').trim()))
        System.exit(1)
    }
}

/** Makes g follow --graph, and keeps the graph's text from acting on the terminal. */
class GraphRemote implements RemoteAcceptor {
    // Goes with every statement: a session that the server has lost would start anew with the g of another graph.
    private static final String BIND = "if (!binding.hasVariable('jgloadSession')) { g = graph.traversal(); jgloadSession = true }; []; "
    // Makes the statement's own loops heed an interruption, as traversals do. The driver takes a leading @ for a variable.
    private static final String INTERRUPTIBLE = ' @groovy.transform.ThreadInterrupt import groovy.transform.ThreadInterrupt; '
    // Only the server of jgload local has this method.
    private static final String STOP = 'org.janusgraph.graphdb.management.JanusGraphManager.instance.stopSession(jgloadSession); []'

    RemoteAcceptor remote
    Cluster cluster
    String session
    Groovysh shell
    List<String> ownImports
    boolean interactive

    static String escapeControls(String text) {
        text.replaceAll('[\\p{Cc}\\u061c\\u200e\\u200f\\u2028-\\u202e\\u2066-\\u2069&&[^\\n\\t]]') { String c -> '\\' + String.format('u%04x', c.codePointAt(0)) }
    }

    Object submit(List<String> args) {
        def script = remote.getScript(args.join(' '), remote.shellEnvironment)
        try {
            // The console keeps an import to itself.
            def imports = (shell.imports - ownImports).collect { "import $it; " }.join()
            def results = remote.submit([INTERRUPTIBLE + imports + BIND + script])
            if (results instanceof String) { // is how the driver says that the server is away
                throw new IOException(results)
            }
            return results.collect { it instanceof String ? escapeControls(it) : it }.iterator()
        } catch (RemoteException failure) {
            def message = escapeControls(failure.message ?: stop())
            if (!interactive) {
                throw new RemoteException(message, failure.remoteStackTrace.orElse(null) as String)
            }
            // The console would offer a stack trace, and take the next statement for the answer.
            def word = script.trim()
            shell.io.err.println(word in ['exit', 'quit', 'help'] ? "The console's commands start with a colon: type :$word" : message)
            shell.io.err.flush()
            return [].iterator()
        }
    }

    /** Follows Ctrl-C, and says what has become of the statement. */
    private String stop() {
        def client = cluster.connect()
        try {
            client.submit(STOP, [jgloadSession: session]).all().get(10, TimeUnit.SECONDS)
            'The statement was stopped.'
        } catch (Exception ignored) {
            'No answer came; the server may still run the statement.'
        } finally {
            client.closeAsync()
        }
    }

    Object connect(List<String> args) { remote.connect(args) }

    Object configure(List<String> args) { remote.configure(args) }

    boolean allowRemoteConsole() { true }

    void close() { remote.close() }

    String toString() { remote.toString() }
}

/** Checks the server's name too, which the driver would not. */
class Trust implements X509TrustManager {
    X509TrustManager signatures
    String host

    void checkServerTrusted(X509Certificate[] chain, String keyExchange) {
        signatures.checkServerTrusted(chain, keyExchange)
        if (host != null) {
            new DefaultHostnameVerifier().verify(host, chain[0])
        }
    }

    void checkClientTrusted(X509Certificate[] chain, String keyExchange) { signatures.checkClientTrusted(chain, keyExchange) }

    X509Certificate[] getAcceptedIssuers() { signatures.acceptedIssuers }
}
