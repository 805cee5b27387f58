package dev.skiff.internal.launch;

import com.google.common.util.concurrent.Futures;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * Stands for the JVM's output or error stream, and sends what is printed to the process that holds
 * the JVM.
 */
final class Relay extends OutputStream {
  private final byte descriptor;
  private final OutputStream own;
  private volatile @Nullable SocketChannel holder;

  Relay(int descriptor, OutputStream own) {
    this.descriptor = (byte) descriptor;
    this.own = own;
  }

  void sendTo(@Nullable SocketChannel connection) {
    holder = connection;
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int from, int count) throws IOException {
    SocketChannel connection = holder;
    if (connection == null) {
      own.write(bytes, from, count);
      return;
    }
    ByteBuffer frame =
        ByteBuffer.allocate(1 + Integer.BYTES + count)
            .put(descriptor)
            .putInt(count)
            .put(bytes, from, count)
            .flip();
    // A thread that is interrupted while it writes would close the channel, and so end the hold.
    Futures.getUnchecked(Sender.THREAD.submit(() -> send(connection, frame)));
  }

  private static void send(SocketChannel connection, ByteBuffer frame) {
    try {
      connection.write(frame);
    } catch (IOException gone) {
      // The holder has ended, and nobody is left to read it.
    }
  }

  private static final class Sender {
    static final ExecutorService THREAD =
        Executors.newSingleThreadExecutor(
            work -> {
              Thread thread = new Thread(null, work, "skiff-output", 0, false);
              thread.setContextClassLoader(Relay.class.getClassLoader());
              thread.setDaemon(true);
              return thread;
            });
  }
}
