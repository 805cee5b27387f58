import org.apache.spark.sql.api.java.UDF2;

/** A UDF that Skiff translates. Text beyond ASCII needs the function itself. */
public final class Score implements UDF2<Integer, String, String> {
  @Override
  public String call(Integer code, String name) {
    return code % 3 == 0 ? name.toUpperCase() : name.substring(2) + code;
  }
}
