def test_the_package_turns_the_runtime_on(spark):
    context = spark.sparkContext._jsc
    assert context.sc().getClass().getSimpleName() == "QuickContext"
    assert context.hadoopConfiguration().get("fs.file.impl").startswith("dev.skiff.")


def test_every_reach_fits_the_jars_that_pyspark_ships(spark):
    reaches = getattr(spark._jvm, "dev.skiff.internal.spark.reach.Reach").values()
    assert [reach.toString() for reach in reaches if not reach.fits()] == []


def test_a_rename_onto_a_file_does_what_hives_file_system_does(spark, tmp_path):
    """PySpark ships Hive, whose local file system takes the place of Hadoop's."""
    hadoop = spark._jvm.org.apache.hadoop
    settings = hadoop.conf.Configuration(spark.sparkContext._jsc.hadoopConfiguration())

    def outcome():
        files = hadoop.fs.FileSystem.newInstance(settings)
        for name in "ab":
            (tmp_path / name).write_text(name)
        renamed = files.rename(*(hadoop.fs.Path(str(tmp_path / name)) for name in "ab"))
        files.close()
        return files.getClass().getName(), renamed, (tmp_path / "b").read_text()

    quick, *with_skiff = outcome()
    settings.unset("fs.file.impl")
    usual, *without = outcome()
    assert quick.startswith("dev.skiff.")
    assert usual.startswith("org.apache.hadoop.")
    assert with_skiff == without
