package jgload;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.util.ReferenceCountUtil;
import java.nio.charset.StandardCharsets;

/** Gremlin Server's usual protocols, with status 403 for other accounts and for web pages. */
public final class GremlinGuard extends Channelizer {
    @Override
    public void configure(ChannelPipeline pipeline) {
        super.configure(pipeline);
        pipeline.addAfter(PIPELINE_HTTP_REQUEST_DECODER, "jgload-guard", new Gate());
    }

    /** Sees each HTTP request of one connection first. A WebSocket begins with one. */
    private static final class Gate extends ChannelInboundHandlerAdapter {
        private boolean isAccountAdmitted, isRefused;

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            if (!isRefused && message instanceof HttpRequest) {
                check(context, (HttpRequest) message);
            }
            if (isAccountAdmitted && !isRefused) {
                context.fireChannelRead(message);
            } else {
                ReferenceCountUtil.release(message);
            }
        }

        private void check(ChannelHandlerContext context, HttpRequest request) {
            Channel channel = context.channel();
            isAccountAdmitted = isAccountAdmitted || Accounts.admit(channel.remoteAddress(), channel.localAddress());
            if (!isAccountAdmitted) {
                refuse(context, "it is open only to the account that started it; `jgload local up --open-to accounts` lets others in");
                return;
            }
            if (request.decoderResult().isFailure()) {
                // The headers that would give a page away may be among those that were not read.
                refuse(context, "it is malformed, or its URL or its headers are too long");
                return;
            }
            String sign = WebPages.findSign(request.headers());
            if (sign != null) {
                refuse(context, "its " + sign + " header may be a web page's; `jgload local up --open-to anyone` lets web pages in");
            }
        }

        private void refuse(ChannelHandlerContext context, String reason) {
            isRefused = true;
            byte[] text = ("The server of jgload local refuses this request: " + reason + "\n").getBytes(StandardCharsets.UTF_8);
            FullHttpResponse response =
                    new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.FORBIDDEN, Unpooled.wrappedBuffer(text));
            response.headers().set("Content-Type", "text/plain").set("Content-Length", text.length).set("Connection", "close");
            context.writeAndFlush(response).addListener(ChannelFutureListener.CLOSE);
        }
    }
}
