import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * Serves deliveries until standard input ends. A request is the line "ID ARGUMENT...", its answer
 * "ID ok" or "ID failed TEXT", each field URL-encoded. Requests run concurrently.
 */
abstract class Agent {
    /** Connects if need be. It is first called at start-up, to get the slow part done early. */
    abstract void connect() throws Exception;

    abstract void deliver(String[] arguments) throws Exception;

    final void serve() throws IOException {
        PrintStream answers = System.out;
        System.setOut(System.err);
        new Thread(() -> {
            try {
                connect();
            } catch (Exception reportedByTheFirstRequest) {
            }
        }).start();

        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = requests.readLine()) != null; ) {
            String[] fields = line.split(" ");
            for (int i = 0; i < fields.length; i++) {
                fields[i] = URLDecoder.decode(fields[i], StandardCharsets.UTF_8);
            }
            new Thread(() -> answers.println(fields[0] + " " + answer(Arrays.copyOfRange(fields, 1, fields.length)))).start();
        }
        Runtime.getRuntime().halt(0);
    }

    private String answer(String[] arguments) {
        try {
            connect();
            deliver(arguments);
            return "ok";
        } catch (Throwable failure) {
            StringBuilder causes = new StringBuilder();
            for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
                causes.append(cause).append('\n');
            }
            return "failed " + URLEncoder.encode(causes.toString(), StandardCharsets.UTF_8);
        }
    }
}
