from corpus_tools import progress as module
from corpus_tools.progress import progress


def test_work_inside_other_work_shares_one_display(monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setattr(module, "QUIET_SECONDS", 0)
    with progress("Outer", 2) as outer:
        with progress("Inner", 2) as inner:
            inner(1)
            outer(1)
            [bar] = module._shown
            assert [task.description for task in bar.tasks] == ["Inner", "Outer"]
        assert bar.live.is_started
    assert not bar.live.is_started
