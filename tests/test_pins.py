import pins


def test_the_extras_lower_bounds_are_versions_that_the_tests_run():
    extras = pins.EXTRAS["book"] + pins.EXTRAS["dask"]
    for name, lowest in pins.versions(extras, ">=").items():
        assert lowest in (pins.COLAB.get(name), pins.TESTED.get(name)), name


def test_the_lower_bounds_are_colabs_versions():
    shared = pins.LOWEST.keys() & pins.COLAB.keys()
    assert {name for name in shared if pins.LOWEST[name] != pins.COLAB[name]} == set()
