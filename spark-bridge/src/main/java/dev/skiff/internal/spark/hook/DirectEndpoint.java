package dev.skiff.internal.spark.hook;

import dev.skiff.internal.spark.reach.Fields;
import dev.skiff.internal.spark.reach.Reach;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;
import org.apache.spark.SparkEnv;
import org.apache.spark.rpc.netty.Dispatcher;
import org.apache.spark.rpc.netty.Inbox;
import org.apache.spark.rpc.netty.InboxMessage;
import org.apache.spark.rpc.netty.MessageLoop;
import org.apache.spark.rpc.netty.RpcMessage;
import org.apache.spark.rpc.netty.SharedMessageLoop;

/**
 * Has an RPC endpoint answer on the sender's thread, in the order of Spark's own inbox. The sender
 * holds the dispatcher's lock meanwhile, so the endpoint must be quick and must never wait.
 */
public final class DirectEndpoint extends MessageLoop {
  private final Dispatcher dispatcher;
  private final SharedMessageLoop usual;
  private final Inbox inbox;
  private final Consumer<Object> asked;

  private DirectEndpoint(
      Dispatcher dispatcher, SharedMessageLoop usual, String name, Consumer<Object> asked) {
    super(dispatcher);
    this.dispatcher = dispatcher;
    this.usual = usual;
    this.inbox =
        (Inbox) Objects.requireNonNull(((Map<?, ?>) Fields.read(usual, "endpoints")).get(name));
    this.asked = asked;
  }

  /**
   * Returns whether the endpoint was still on Spark's shared threads. {@code asked} sees each
   * question before the endpoint does.
   */
  public static boolean install(SparkEnv env, String name, Consumer<Object> asked) {
    if (!Reach.RPC_ENDPOINTS.isOpen(env.conf())) {
      return false;
    }
    Dispatcher dispatcher = (Dispatcher) Fields.read(env.rpcEnv(), "dispatcher");
    @SuppressWarnings("unchecked")
    var loops = (Map<String, MessageLoop>) Fields.read(dispatcher, "endpoints");
    synchronized (dispatcher) {
      return loops.get(name) instanceof SharedMessageLoop usual
          && loops.replace(name, usual, new DirectEndpoint(dispatcher, usual, name, asked));
    }
  }

  @Override
  public void post(String name, InboxMessage message) {
    if (message instanceof RpcMessage question) {
      asked.accept(question.content());
    }
    inbox.post(message);
    inbox.process(dispatcher);
  }

  @Override
  public void unregister(String name) {
    usual.unregister(name);
  }

  @Override
  public ExecutorService threadpool() {
    return usual.threadpool();
  }

  /** Other endpoints still need the shared threads, which the dispatcher stops last. */
  @Override
  public void stop() {}
}
