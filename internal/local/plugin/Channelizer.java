package jgload;

import io.netty.channel.ChannelPipeline;
import org.apache.tinkerpop.gremlin.server.channel.WsAndHttpChannelizer;

/** Gremlin Server's usual protocols, with a {@link Connection} that follows each client's scripts. */
public class Channelizer extends WsAndHttpChannelizer {
    @Override
    public void finalize(ChannelPipeline pipeline) {
        pipeline.addBefore(PIPELINE_OP_SELECTOR, "jgload-connection", new Connection());
    }
}
