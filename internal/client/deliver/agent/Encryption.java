package jgload;

import io.netty.handler.ssl.CipherSuiteFilter;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import org.apache.cassandra.security.ISslContextFactory;

/** Gives Cassandra's client classes their TLS, as an ssl_context_factory whose parameter "link" names a Link. */
public final class Encryption implements ISslContextFactory {
    private final Link link;

    public Encryption(Map<String, Object> parameters) {
        link = Link.valueOf((String) parameters.get("link"));
    }

    /** Is for CQL. The server is always verified. */
    @Override
    public SSLContext createJSSESslContext(boolean verifyPeer) throws SSLException {
        try {
            return link.context();
        } catch (IOException | GeneralSecurityException failure) {
            throw new SSLException(failure);
        }
    }

    /** Is for streaming. Netty's native TLS is much faster than the JDK's. */
    @Override
    public SslContext createNettySslContext(boolean verifyPeer, SocketType type, CipherSuiteFilter filter) throws SSLException {
        try {
            return SslContextBuilder.forClient().keyManager(link.keys()).trustManager(link.trust()).build();
        } catch (IOException | GeneralSecurityException failure) {
            throw new SSLException(failure);
        }
    }

    @Override
    public void initHotReloading() {
    }

    @Override
    public boolean shouldReload() {
        return false;
    }

    @Override
    public List<String> getAcceptedProtocols() {
        return List.of("TLSv1.3", "TLSv1.2");
    }

    @Override
    public List<String> getCipherSuites() {
        return null;
    }
}
