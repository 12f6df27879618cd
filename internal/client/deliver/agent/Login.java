package jgload;

import com.datastax.driver.core.PlainTextAuthProvider;
import java.util.Objects;

/** The login for CQL. sstableloader takes it as --auth-provider, since its only other way is the command line. */
public final class Login extends PlainTextAuthProvider {
    public Login() {
        // A node that goes by the client's certificate still asks for a login, and takes any.
        super(Objects.toString(Link.CASSANDRA.user(), ""), Objects.toString(Link.CASSANDRA.password(), ""));
    }
}
