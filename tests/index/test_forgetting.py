import pytest
from support.samples import QUERIES, assert_same_answers, files_in, help_desk

from textcat_index import Index


@pytest.mark.parametrize("fit", [False, True], ids=["stepped", "fitted"])
@pytest.mark.parametrize("multi_label", [False, True], ids=["single", "multi"])
def test_forgetting_is_real(tmp_path, fit, multi_label):
    secret = "My parcel for Xylander holds 4111qq and a жираф. " * 200
    traces = [b"Xylander", b"xyland", b"4111qq", "жираф".encode(), b"private-label", b"private-id"]

    def found():
        stored = b"".join((tmp_path / name).read_bytes() for name in files_in(tmp_path))
        return [trace for trace in traces if trace in stored]

    with help_desk(tmp_path / "a.db", multi_label=multi_label) as index, Index(index.path) as bystander:
        index.add(secret, "private-label", id="private-id", fit=fit)
        assert bystander.search("xylander")
        assert found() == traces
        index.remove("private-id", fit=fit)
        index.optimize()
        assert found() == []
        with help_desk(multi_label=multi_label) as never:
            assert_same_answers(bystander, never, [*QUERIES, secret])
    assert found() == []
