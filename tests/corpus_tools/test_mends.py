from corpus_tools.mends import LATEST, MENDS, mends_since
from corpus_tools.readers import reader_names


def test_mends_are_numbered_in_order_and_name_a_reader():
    assert [mend.number for mend in MENDS] == list(range(1, LATEST + 1))
    assert {mend.reader for mend in MENDS} <= set(reader_names())


def test_a_release_lacks_the_later_mends_of_its_own_readers():
    assert [mend.number for mend in mends_since(None, ["inspect"])][:3] == [1, 2, 3]
    assert mends_since(2, ["inspect"])[0].number == 3
    assert mends_since(LATEST, ["inspect", None]) == []
    assert mends_since(None, [None, "csv"]) == []
