package dev.skiff.internal.column;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.math.BigDecimal;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.junit.jupiter.api.Test;

class DecimalBuilderTest {
  @Test
  void countsTheValuesThatItMustBox() {
    VectorBuilder builder = VectorBuilder.of(new DecimalType(38, 0), 1000);
    for (int i = 0; i < 1000; i++) {
      builder.add(Decimal.apply(BigDecimal.TEN.pow(30), 38, 0));
    }
    long counted = builder.bytes();
    assertTrue(counted >= builder.build().bytes());
  }
}
