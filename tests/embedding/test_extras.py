import importlib
import sys

import pytest

from textcat_index import MissingExtraError


@pytest.mark.parametrize(
    ("extra", "missing"),
    [("sklearn", "sklearn"), ("dask", "dask"), ("dask", "distributed"), ("dask", "pandas")],
)
def test_a_missing_extra_says_how_to_install_it(extra, missing, monkeypatch):
    monkeypatch.delitem(sys.modules, f"textcat_index.{extra}", raising=False)
    for name in [missing, *(name for name in sys.modules if name.startswith(f"{missing}."))]:
        monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(MissingExtraError, match=rf'pip install "\.\[{extra}\]"') as caught:
        importlib.import_module(f"textcat_index.{extra}")
    assert isinstance(caught.value, ImportError)
