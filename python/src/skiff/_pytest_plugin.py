"""The `--skiff` option. pytest loads this module in every run, so it imports little."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--skiff",
        action="store_true",
        help="add Skiff to every Spark session, and report which queries ran locally",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    # A conftest.py can start Spark as it is imported, which is before pytest_configure.
    if early_config.known_args_namespace.skiff:
        start(early_config)


def pytest_configure(config: pytest.Config) -> None:
    # A worker of pytest-xdist gets its options only now.
    if config.getoption("skiff"):
        start(config)


def start(config: pytest.Config) -> None:
    if config.pluginmanager.has_plugin("skiff-trial"):
        return
    try:
        from skiff._trial import Trial
    except ModuleNotFoundError as error:
        raise pytest.UsageError(f"--skiff needs PySpark: {error}") from error
    trial = Trial()
    config.add_cleanup(trial.close)
    config.pluginmanager.register(trial, "skiff-trial")
