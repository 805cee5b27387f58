import org.apache.spark.sql.api.java.UDF1;

/** A UDF that Skiff translates into a comparison that a source could take. */
public final class IsA implements UDF1<String, Boolean> {
  @Override
  public Boolean call(String text) {
    return "a".equals(text);
  }
}
