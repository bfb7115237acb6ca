import json
import os
from datetime import UTC, datetime

import pytest

from orbi.contracts.errors import OrbiError
from orbi.memory.store import MemoryStore

NOW = datetime(2031, 3, 4, 9, 30, tzinfo=UTC)
FORMAT_1 = (
    '{"v":1,"id":"5f1c0e9a7b2d4c63","time":"2027-01-02T14:45:00+01:00","vault":"episodic",'
    '"text":"My dog is called Biscuit.","speaker":"user","sources":[]}\n'
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "memory.jsonl"


@pytest.fixture
def reports():
    return []


@pytest.fixture
def open_store(path, reports):
    stores = []

    def open_store():
        stores.append(MemoryStore(path, lambda: NOW, reports.append))
        return stores[-1]

    yield open_store
    for store in stores:
        store.close()


def found(store, query):
    return [hit.entry.record.text for hit in store.search(query, 10)]


@pytest.mark.parametrize("saved", [FORMAT_1, "\ufeff\r\n" + FORMAT_1.replace("\n", "\r\n")])
def test_format_1_opens_however_an_editor_saved_it(path, open_store, reports, saved):
    path.write_bytes(saved.encode())
    assert found(open_store(), "dog") == ["My dog is called Biscuit."]
    assert reports == []


def test_a_record_is_synced_before_it_is_acknowledged_and_is_private(path, open_store, monkeypatch):
    store, synced = open_store(), []
    monkeypatch.setattr(os, "fsync", lambda _: synced.append(path.read_text(encoding="utf-8")))
    store.add("Zoë likes\nlemon cake.", "semantic")
    assert json.loads(synced[0])["text"] == "Zoë likes\nlemon cake."
    assert json.loads(synced[0])["v"] == 1
    assert os.name != "posix" or path.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("before", ["", FORMAT_1])
def test_a_torn_last_line_costs_only_itself(path, open_store, reports, before):
    path.write_text(before + FORMAT_1[:40])
    open_store().add("The cat is Pickles.", "semantic")
    assert found(open_store(), "cat") == ["The cat is Pickles."]
    assert f"damaged line {1 + bool(before)}" in reports[0]


def test_a_foreign_log_is_set_aside_whole_and_its_text_imported(path, open_store, reports):
    foreign = (
        b'{"ts": 1700000000, "type": "fact", "content": "Loves lemon cake"}\r\n'
        b'{"user": "where is the notebook", "orbi": {"reply": "On the couch"}}\n'
        b"a bare line about kites \xff\n"
        b'{"v": 1, "text": "The gate code is 4417"'
    )
    path.write_bytes(foreign)
    open_store().add("A new fact.", "semantic")
    [aside] = path.parent.glob("memory.foreign-*.jsonl")
    assert aside.read_bytes() == foreign
    store = open_store()
    [cake] = store.find("cake", ["semantic"], 5)
    assert (cake.record.text, cake.record.time.year) == ("Loves lemon cake", 2023)
    assert found(store, "couch") == ["user: where is the notebook; orbi: On the couch"]
    assert found(store, "kites")
    assert found(store, "4417")
    assert len(reports) == 1
    assert aside.name in reports[0]


def test_a_later_format_is_refused_untouched(path, open_store):
    later = FORMAT_1 + FORMAT_1.replace('"v":1', '"v":2')
    path.write_text(later)
    with pytest.raises(OrbiError, match="newer Orbi"):
        open_store()
    assert path.read_text() == later


@pytest.mark.parametrize("harm", ["delete", "scramble"])
def test_the_index_can_be_lost_at_any_time(path, open_store, harm):
    store = open_store()
    store.add("The cat is Pickles.", "semantic")
    if harm == "delete":
        path.with_name("memory.index").unlink()
    else:
        store.close()
        path.with_name("memory.index").write_bytes(b"rubbish" * 1000)
    other = open_store()
    other.add("The cat is nine.", "semantic")
    store.add("The cat is grey.", "semantic")
    assert len(found(store, "cat")) == len(found(other, "cat")) == 3


def test_a_line_edited_or_deleted_by_hand_is_followed(path, open_store):
    store = open_store()
    store.add("The cat is Pickles.", "semantic")
    store.add("The cat is nine.", "semantic")
    path.write_text(path.read_text().splitlines()[0].replace("Pickles", "Gherkin"))
    store.add("The dog is two.", "semantic")
    assert (found(store, "cat"), found(store, "dog")) == (
        ["The cat is Gherkin."],
        ["The dog is two."],
    )


def test_forgetting_keeps_a_damaged_line_unless_it_is_a_copy_of_what_goes(path, open_store):
    path.write_text(f"{FORMAT_1[:120]}\nsomething else\n{FORMAT_1}")
    store = open_store()
    store.erase(store.going_with(["5f1c0e9a7b2d4c63"]))
    assert path.read_text() == "something else\n"
