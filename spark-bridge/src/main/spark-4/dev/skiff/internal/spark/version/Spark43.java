package dev.skiff.internal.spark.version;

import java.util.Properties;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.internal.SQLConf;

/** What Spark 4.3 changed. */
final class Spark43 extends Spark42 {
  private static final TreeNodeTag<Boolean> SINGLE_TASK =
      new TreeNodeTag<>("__single_task_execution");

  @Override
  public boolean correlatesConstants() {
    return true;
  }

  @Override
  public boolean isSingleTask(LogicalPlan leaf) {
    return leaf.getTagValue(SINGLE_TASK).contains(true);
  }

  @Override
  public boolean readsArchives(SQLConf conf) {
    return Boolean.parseBoolean(
        conf.getConfString("spark.sql.files.archive.reader.enabled").trim());
  }

  @Override
  Object cancelledJob(SparkContext context, int id, Properties properties) {
    return Defaults.construct(
        Defaults.load("org.apache.spark.scheduler.CancelledJobInfo"), id, properties);
  }

  @Override
  public Object cpus(TaskContext task) {
    return Defaults.invoke(task, "cpuAmount");
  }

  @Override
  public boolean comparesRowsByField() {
    return true;
  }

  @Override
  public boolean skipsEmptyMoments() {
    return true;
  }
}
