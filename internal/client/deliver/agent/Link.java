package jgload;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/**
 * The login and certificates of one kind of connection. They come in environment variables, DELIVER_LINK_FIELD, each in
 * Base64, so that no secret is on a command line or a disk. It needs none of Cassandra's jars.
 */
public enum Link {
    CASSANDRA, STREAM, JMX;

    /** Makes the jar a Java agent, which is how it joins the class path of a distribution's tool. */
    public static void premain(String unused) {
    }

    private byte[] field(String name) {
        String value = System.getenv("DELIVER_" + this + "_" + name);
        return value == null ? null : Base64.getDecoder().decode(value);
    }

    private String text(String name) {
        byte[] value = field(name);
        return value == null ? null : new String(value, StandardCharsets.UTF_8);
    }

    /** Is null without a login. */
    public String user() {
        return text("USER");
    }

    public String password() {
        return text("PASSWORD");
    }

    public boolean hasTLS() {
        return field("VERIFY") != null;
    }

    public SSLContext context() throws IOException, GeneralSecurityException {
        SSLContext context = SSLContext.getInstance("TLS");
        KeyManagerFactory keys = keys();
        KeyManager[] managers = keys == null ? null : keys.getKeyManagers();
        context.init(managers, new TrustManager[] {trust()}, null);
        return context;
    }

    private List<Certificate> certificates(String name) throws CertificateException {
        List<Certificate> found = new ArrayList<>();
        for (byte[] der; (der = field(name + "_" + found.size())) != null; ) {
            found.add(CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(der)));
        }
        return found;
    }

    private static KeyStore emptyStore() throws IOException, GeneralSecurityException {
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        return store;
    }

    /** Is null without a client certificate. */
    KeyManagerFactory keys() throws IOException, GeneralSecurityException {
        Certificate[] chain = certificates("CERT").toArray(new Certificate[0]);
        if (chain.length == 0) {
            return null;
        }
        KeyFactory reader = KeyFactory.getInstance(chain[0].getPublicKey().getAlgorithm());
        char[] required = "never stored".toCharArray();
        KeyStore store = emptyStore();
        store.setKeyEntry("client", reader.generatePrivate(new PKCS8EncodedKeySpec(field("KEY"))), required, chain);
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(store, required);
        return keys;
    }

    /** Checks the names too, which Cassandra's tools would not. */
    X509TrustManager trust() throws IOException, GeneralSecurityException {
        KeyStore store = emptyStore();
        for (Certificate ca : certificates("CA")) {
            store.setCertificateEntry("ca" + store.size(), ca);
        }
        TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(store.size() == 0 ? null : store);
        X509TrustManager signatures = (X509TrustManager) factory.getTrustManagers()[0];
        String flag = "--" + name().toLowerCase(Locale.ROOT);

        return new X509TrustManager() {
            @Override
            public void checkServerTrusted(X509Certificate[] chain, String keyExchange) throws CertificateException {
                try {
                    signatures.checkServerTrusted(chain, keyExchange);
                } catch (CertificateException failure) {
                    throw refusal(failure.getMessage() + "; " + flag + "-ca names the CA to trust");
                }
                if (!text("VERIFY").equals("ca") && !hasAnyOf(chain[0], text("NAMES").split(","))) {
                    throw refusal("it is not for " + text("NAMES").replace(",", " or ") + "; give " + flag + "-verify ca to accept that");
                }
            }

            @Override
            public void checkClientTrusted(X509Certificate[] chain, String keyExchange) throws CertificateException {
                throw new CertificateException("this is no server");
            }

            @Override
            public X509Certificate[] getAcceptedIssuers() {
                return signatures.getAcceptedIssuers();
            }
        };
    }

    /** Prints the reason too, since streaming reports only that it failed. */
    private static CertificateException refusal(String reason) {
        String message = "the server's certificate is refused: " + reason;
        System.err.println(message);
        return new CertificateException(message);
    }

    private static boolean hasAnyOf(X509Certificate certificate, String[] names) throws CertificateException {
        final int hostName = 2, address = 7;
        Collection<List<?>> entries = certificate.getSubjectAlternativeNames();
        for (List<?> entry : entries == null ? List.<List<?>>of() : entries) {
            for (String name : names) {
                boolean isAddress = name.matches("[0-9.]+|.*:.*");
                if (entry.get(0).equals(isAddress ? address : hostName)
                    && (isAddress ? sameAddress((String) entry.get(1), name) : covers((String) entry.get(1), name))) {
                    return true;
                }
            }
        }
        return false;
    }

    private static boolean covers(String pattern, String name) {
        int dot = name.indexOf('.');
        return pattern.equalsIgnoreCase(name) || dot > 0 && pattern.equalsIgnoreCase("*" + name.substring(dot));
    }

    private static boolean sameAddress(String a, String b) {
        try {
            return InetAddress.getByName(a).equals(InetAddress.getByName(b));
        } catch (IOException notAnAddress) {
            return false;
        }
    }
}
