package jgload;

import io.netty.handler.codec.http.HttpHeaders;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells a request that a web page made, or had a browser make, from that of a program. */
final class WebPages {
    /** Hosts that no DNS server can rebind. Docker Desktop's name leads from a container to this machine's loopback. */
    private static final Pattern FIXED_HOST = Pattern.compile(
            "(?:localhost|host\\.docker\\.internal|[0-9.]+|\\[[0-9a-f:.]+\\])(?::[0-9]+)?", Pattern.CASE_INSENSITIVE);
    private static final Pattern ORIGIN = Pattern.compile("(?:(?:http|ws)s?://)?([^/]+)(?:/.*)?");
    private static final Pattern LOOPBACK = Pattern.compile("(?:localhost|127\\.0\\.0\\.1)(:[0-9]+)?");

    private WebPages() {}

    /** Returns the name of a header that gives a page away, or null. */
    static String findSign(HttpHeaders headers) {
        // After DNS rebinding, a page's GET is of the same origin, and only this header shows it.
        String host = headers.get("Host", "localhost");
        if (!FIXED_HOST.matcher(host).matches()) {
            return "Host";
        }
        for (String origin : headers.getAll("Origin")) {
            if (!isOwnOrigin(origin, host)) {
                return "Origin";
            }
        }
        // The GET of an image or a link has no Origin. Even a typed URL may have been redirected here.
        if (headers.contains("Sec-Fetch-Site")) {
            return "Sec-Fetch-Site";
        }
        // Browsers send that header neither with every WebSocket nor to every address, and older ones never do.
        String agent = headers.get("User-Agent", "");
        if (agent.startsWith("Mozilla/") && !agent.contains("PowerShell/")) {
            return "User-Agent";
        }
        return null;
    }

    /** WebSocket libraries make up an Origin: the server's own address, or a bare localhost. */
    private static boolean isOwnOrigin(String origin, String host) {
        Matcher url = ORIGIN.matcher(origin);
        if (!url.matches()) {
            return false;
        }
        Matcher loopback = LOOPBACK.matcher(url.group(1));
        if (!loopback.matches()) {
            return url.group(1).equalsIgnoreCase(host);
        }
        String port = loopback.group(1);
        return port == null || host.endsWith(port);
    }
}
