package dev.skiff.internal.run;

import com.google.common.base.Equivalence;
import com.google.common.math.LongMath;
import dev.skiff.internal.column.Batch;
import dev.skiff.internal.spark.Redaction;
import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.state.ApplicationScope;
import dev.skiff.internal.spark.task.DriverTask;
import dev.skiff.internal.spark.task.TaskEnvironment;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One execution of a local plan. Any of its threads may call it, except where noted. */
public final class Run implements AutoCloseable {
  /** Below this much work, waking another thread costs more than it saves. */
  private static final long PARALLEL_WORK = 2L * Split.ROWS;

  /** From this much work on, which takes a few milliseconds, a query waits for its turn. */
  private static final long LONG_WORK = 1 << 20;

  /** About the megabyte below which Spark merges shuffle partitions. */
  private static final long ROWS_PER_PARTITION = Split.ROWS / 2;

  private static final int MADE_PER_STREAMED_ROW = 8;

  final WorkerThreads workerThreads = new WorkerThreads();

  private final SparkSession session;
  private final ApplicationScope application;
  private final Memory memory;
  final TaskSlots slots;
  private final Limits limits;
  private final TaskEnvironment environment;
  private final Thread caller = Thread.currentThread();
  private final long started = System.nanoTime();
  private final AtomicLong reserved = new AtomicLong();
  private final AtomicLong produced = new AtomicLong();
  private final Deque<Runnable> cleanups = new ConcurrentLinkedDeque<>();
  private final Queue<DriverTask> tasks = new ConcurrentLinkedQueue<>();
  private final IdentityHashMap<Object, Object> memo = new IdentityHashMap<>();
  private final Subqueries subqueries = new Subqueries();
  private final Map<Long, List<Batch>> levels = new HashMap<>();
  private final Map<Object, Object> threadValues = new ConcurrentHashMap<>();
  private final AtomicInteger holders = new AtomicInteger(1);
  private final AtomicBoolean decided = new AtomicBoolean();
  private final @Nullable Streams streams;
  private final AtomicLong buffers = new AtomicLong();
  private final AtomicLong keptBytes = new AtomicLong();
  private final AtomicInteger passes = new AtomicInteger();
  private final Profile profile = new Profile();
  private long lasting;
  private volatile boolean stopped;

  public Run(SparkSession session, Limits limits) {
    this(session, limits, false);
  }

  /** A run {@code streams} if it was admitted by what it holds, and not by what it reads. */
  public Run(SparkSession session, Limits limits, boolean streams) {
    this.streams = streams ? new Streams(this) : null;
    this.session = session;
    this.limits = limits;
    slots = new TaskSlots(session, this::throwIfOver);
    application = ApplicationScope.of(session);
    memory = Memory.of(application);
    environment = new TaskEnvironment(session);
  }

  public SparkSession session() {
    return session;
  }

  public ApplicationScope application() {
    return application;
  }

  public Limits limits() {
    return limits;
  }

  public TaskEnvironment environment() {
    return environment;
  }

  public Profile profile() {
    return profile;
  }

  /** Opens an operator, and measures what it does. */
  public Flow open(Operator operator) {
    Meter meter = profile.meter(operator);
    return meter.measure(Meter.during(meter, () -> operator.open(this)));
  }

  /** Throws if the run should end. Whatever makes batches calls this for each. */
  public void checkpoint() {
    FaultPoint.BATCH.pass();
    throwIfOver();
  }

  private void throwIfOver() {
    throwIfStopped();
    if (System.nanoTime() - started > limits.time().toNanos()) {
      throw outOfTime();
    }
  }

  GiveUp outOfTime() {
    return GiveUp.overBudget(
        "ran for more than "
            + limits.time().toMillis()
            + " ms; raise spark.skiff.local.maxTime to allow more");
  }

  /** Keeps the run from committing. Returns false if it has begun to. */
  boolean preventCommit() {
    return !decided.getAndSet(true);
  }

  /** The part of a checkpoint that is cheap enough for each row on which Spark's code runs. */
  public void throwIfStopped() {
    if (stopped || caller.isInterrupted()) {
      throw stoppedAlready();
    }
  }

  private static CancellationException stoppedAlready() {
    return new CancellationException("the query has stopped");
  }

  /** Counts rows that an operator makes or tries beyond those it was given, and checkpoints. */
  public void produce(long rows) {
    checkRowLimit(produced.addAndGet(rows));
    checkpoint();
  }

  /** Gives up if making this many rows would be too much. */
  public void checkRowLimit(long rows) {
    long most =
        LongMath.saturatedAdd(
            limits.producedRows(),
            streams == null ? 0 : MADE_PER_STREAMED_ROW * streams.expectedRows());
    if (rows > most) {
      throw GiveUp.overBudget(
          "made more than "
              + most
              + " intermediate rows; raise spark.skiff.local.maxBytes to allow more");
    }
  }

  /** Counts bytes against the memory budget until they are released or the run ends. */
  public void reserve(long bytes) {
    FaultPoint.RESERVE.pass();
    if (!memory.tryReserve(bytes, limits.memoryBytes())) {
      throw GiveUp.outOfMemory(
          "needed more than spark.skiff.memory.maxBytes ("
              + Sessions.formatBytes(limits.memoryBytes())
              + "); raise that setting or spark.driver.memory");
    }
    reserved.addAndGet(bytes);
    Meter.countBytes(bytes);
  }

  /**
   * Like {@link #reserve}, for what a reader holds until it is closed. Below zero, it gives bytes
   * back.
   */
  void buffer(long bytes) {
    if (bytes > 0) {
      reserve(bytes);
    } else {
      release(-bytes);
    }
    buffers.addAndGet(bytes);
  }

  /** Returns what operators hold. */
  long heldBytes() {
    return reserved.get() - buffers.get();
  }

  /** Returns a number that changes whenever an operator starts to read its input. */
  int pass() {
    return passes.get();
  }

  /**
   * Operators open one at a time, so the difference of two marks is what those between them have
   * reserved, apart from what is kept for the whole run. For the caller's thread only.
   */
  public long mark() {
    return reserved.get() - lasting;
  }

  public Optional<Streams> streams() {
    return Optional.ofNullable(streams);
  }

  public long reserved() {
    return reserved.get();
  }

  public void release(long bytes) {
    reserved.addAndGet(-bytes);
    Meter.countBytes(-bytes);
    memory.release(bytes);
  }

  public Gauge gauge() {
    return new Gauge(this);
  }

  /**
   * Returns a gauge for values that {@code maker} makes anew for each batch. It reserves the most
   * that one batch has taken on each thread.
   */
  public LongConsumer batchGauge(Object maker) {
    return batchGauge(maker, 0);
  }

  /** Like {@link #batchGauge(Object)}, for one of several kinds of values that a maker has. */
  public LongConsumer batchGauge(Object maker, int kind) {
    Object key = List.of(Equivalence.identity().wrap(maker), kind);
    return bytes -> perThread(key, this::gauge).accept(bytes);
  }

  /** Registers what to do when the run ends, after every thread has left it. */
  public void onClose(Runnable cleanup) {
    cleanups.push(cleanup);
  }

  /** Returns a task for Spark's code or the user's. The run finishes it, if nothing else has. */
  public DriverTask newTask(int partition, int partitions) {
    return newTask(0, partition, partitions);
  }

  public DriverTask newTask(int stage, int partition, int partitions) {
    FaultPoint.TASK.pass();
    slots.take(false);
    DriverTask task = environment.newTask(stage, partition, partitions);
    tasks.add(task);
    if (stopped) {
      task.kill();
    }
    return task;
  }

  /** Returns a task for one of Spark's readers, which runs none of the user's code. */
  public DriverTask newReaderTask(int partition, int partitions) {
    slots.take(true);
    return newTask(partition, partitions);
  }

  /** Ends a task whose rows have all been read, which closes its files. */
  public void finish(DriverTask task) {
    GiveUp.onError(
        () -> {
          task.finish();
          return task;
        });
  }

  public Subqueries subqueries() {
    return subqueries;
  }

  /** Returns the latest level of each recursive CTE, by its id. For the caller's thread only. */
  public Map<Long, List<Batch>> levels() {
    return levels;
  }

  /** Computes a value once per run. For the caller's thread only. */
  @SuppressWarnings("unchecked")
  public <T> T once(Object key, Supplier<T> compute) {
    Object value = memo.get(key);
    if (value == null) {
      long before = mark();
      value = compute.get();
      lasting += mark() - before;
      memo.put(key, value);
    }
    return (T) value;
  }

  /** Returns this thread's value for a key, which it keeps from split to split. */
  @SuppressWarnings("unchecked")
  public <T> T perThread(Object key, Supplier<T> create) {
    return (T)
        threadValues.computeIfAbsent(List.of(Thread.currentThread(), key), absent -> create.get());
  }

  /**
   * Returns about how many partitions adaptive execution would leave of a shuffle of this many
   * rows.
   */
  public int partitionsFor(long rows) {
    return (int) Math.max(1, Math.min(limits.threads(), rows / ROWS_PER_PARTITION));
  }

  /** Returns how many threads this much work deserves. */
  public int threadsFor(long work) {
    return work < PARALLEL_WORK ? 1 : limits.threads();
  }

  /**
   * Applies a function to each item, on several threads if their {@code work} in all deserves it.
   */
  public <T, R> List<R> parallel(List<T> items, long work, Function<T, R> function) {
    passes.incrementAndGet();
    int threads = Math.min(items.size(), threadsFor(work));
    List<R> results = new ArrayList<>(items.size());
    Function<T, R> inSlot = item -> slots.during(work >= LONG_WORK, () -> function.apply(item));
    if (threads <= 1) {
      items.forEach(item -> results.add(inSlot.apply(item)));
    } else {
      slots.giveBack();
      AtomicReferenceArray<R> done = new AtomicReferenceArray<>(items.size());
      Meter owner = Meter.current();
      Workers workers =
          new Workers(
              items.size(),
              i -> done.set(i, profile.share(owner, () -> inSlot.apply(items.get(i)))),
              this::stop);
      // Waiting for the other threads is nobody's work.
      Meter.during(
          null,
          () -> {
            workers.run(threads, workerThreads, environment);
            return done;
          });
      for (int i = 0; i < items.size(); i++) {
        results.add(done.get(i));
      }
    }
    return results;
  }

  /** Reads a whole flow, in parallel, and keeps its batches in order. Their columns stay lazy. */
  public List<Batch> collect(Flow flow) {
    List<Batch> all = new ArrayList<>();
    parallel(flow.splits(), flow.work(), split -> keep(split.open())).forEach(all::addAll);
    return all;
  }

  /** Like {@link #collect}, with the batches of each partition apart. */
  public List<List<Batch>> collectPartitions(Flow flow) {
    List<List<Batch>> partitions =
        Stream.<List<Batch>>generate(ArrayList::new).limit(flow.partitions()).toList();
    List<List<Batch>> splits = parallel(flow.splits(), flow.work(), split -> keep(split.open()));
    for (int i = 0; i < splits.size(); i++) {
      partitions.get(flow.splits().get(i).partition()).addAll(splits.get(i));
    }
    return partitions;
  }

  /**
   * Like {@link #collectPartitions}. A run that streams keeps copies, and so gives back the {@code
   * owned} bytes of the flow's operators, and whatever they reserve meanwhile.
   */
  public List<List<Batch>> collectAndRelease(Flow flow, long owned) {
    long before = mark() - keptBytes.get();
    List<List<Batch>> partitions = collectPartitions(flow);
    if (streams != null) {
      release(owned + mark() - keptBytes.get() - before);
    }
    return partitions;
  }

  /** Reads a stream to its end on this thread, and keeps its batches. */
  public List<Batch> keep(Batches batches) {
    List<Batch> kept = new ArrayList<>();
    for (Batch batch = batches.next(); batch != null; batch = batches.next()) {
      checkpoint();
      Batch held = streams == null ? batch.view() : batch.compact();
      long bytes = held.charge();
      reserve(bytes);
      keptBytes.addAndGet(bytes);
      kept.add(held);
    }
    return kept;
  }

  /** Returns kept batches as one, whose columns are copied, and counted, when first read. */
  public Batch concat(List<Batch> batches, List<DataType> types) {
    return Batch.concat(
        batches,
        types,
        bytes -> {
          if (bytes < 0) {
            release(-bytes);
          } else {
            reserve(bytes);
          }
        });
  }

  /**
   * Opens a stream for code that may pass it to a thread of its own, and so read it while the run
   * ends or afterwards. Such a read finishes or fails, and never meets freed memory.
   */
  public Batches lend(Split split) {
    Batches batches = holding(split::open);
    return () ->
        holding(() -> Optional.ofNullable(batches.next()).map(Batch::materialize)).orElse(null);
  }

  private <T> T holding(Supplier<T> read) {
    if (holders.getAndUpdate(count -> count == 0 ? 0 : count + 1) == 0) {
      throw stoppedAlready();
    }
    try {
      return read.get();
    } finally {
      letGo();
    }
  }

  /** Makes the work on every thread fail soon. */
  private void stop() {
    stopped = true;
    tasks.forEach(DriverTask::kill);
  }

  /** Stops the run. The caller's thread is never among those that it may interrupt. */
  void cancel(boolean interrupt) {
    stop();
    if (interrupt) {
      workerThreads.interrupt();
    }
  }

  /** Ends the tasks and publishes their accumulator updates. Call once the result is complete. */
  public void commit() {
    if (stopped || decided.getAndSet(true)) {
      throw stoppedAlready();
    }
    tasks.removeIf(DriverTask::drain);
    tasks.forEach(this::finish);
    tasks.forEach(DriverTask::commit);
  }

  @Override
  public void close() {
    stopped = true;
    try {
      // A task's listeners may wait for a thread that it started, so that thread cannot run them.
      finishTasks();
    } finally {
      letGo();
    }
  }

  private void letGo() {
    if (holders.decrementAndGet() == 0) {
      try {
        finishTasks();
        for (Runnable cleanup = cleanups.poll(); cleanup != null; cleanup = cleanups.poll()) {
          attempt(cleanup);
        }
      } finally {
        memory.release(reserved.getAndSet(0));
      }
    }
  }

  private void finishTasks() {
    for (DriverTask task = tasks.poll(); task != null; task = tasks.poll()) {
      attempt(task::finish);
    }
  }

  private static void attempt(Runnable cleanup) {
    try {
      cleanup.run();
    } catch (Throwable e) { // Whatever one throws, the others must run.
      LoggerFactory.getLogger(Run.class)
          .warn("Could not free what a local query used", Redaction.withoutMessages(e));
    }
  }
}
