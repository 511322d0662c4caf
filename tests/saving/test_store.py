import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from modelling import InputError
from modelling.samples import load_sample
from modelling.saving import account, store


def test_a_click_rewrites_only_the_index(analysis, data_folder):
    def files():
        return {path.name: path.stat().st_ino for path in data_folder.rglob("*") if path.is_file()}

    first = store.save(analysis, None)
    before = files()
    second = store.save(replace(analysis, view={"team": "B"}), first)
    assert second.id == first.id
    assert [name for name, inode in files().items() if before.get(name) != inode] == ["analysis.json"]
    assert store.load(first.id)[0].view == {"team": "B"}


def test_a_removed_card_leaves_the_disk(analysis, data_folder):
    store.save(replace(analysis, cards=()), store.save(analysis, None))
    assert not [path for path in data_folder.rglob("*") if path.is_file() and b"A chart" in path.read_bytes()]


def test_tabs_that_save_at_once_keep_their_own_work(analysis):
    shared = store.save(analysis, None)
    with ThreadPoolExecutor(8) as pool:
        saves = list(pool.map(lambda tab: store.save(replace(analysis, title=tab), shared), "abcdefgh"))
    assert [store.load(saved.id)[0].title for saved in saves] == list("abcdefgh")
    assert [saved.id for saved in saves].count(shared.id) == 1


@pytest.mark.parametrize("fault", [OSError(28, "No space left on device"), KeyboardInterrupt()])
@pytest.mark.parametrize("step", range(3))
def test_a_save_that_stops_at_any_write_leaves_the_last_good_one(analysis, monkeypatch, fault, step):
    good = store.save(analysis, None)
    changed = replace(analysis.with_card_edited(analysis.cards[0].id, notes="New"), data=load_sample("lanes"))
    writes = iter(range(3))  # the card, the data and the index

    def stop_short(descriptor):
        if next(writes) == step:
            os.ftruncate(descriptor, 10)
            raise fault

    with monkeypatch.context() as patch, pytest.raises(type(fault)):
        patch.setattr(os, "fsync", stop_short)
        store.save(changed, good)
    kept, _ = store.load(good.id)
    assert (kept.cards, kept.data.digest) == (analysis.cards, analysis.data.digest)
    assert store.save(changed, good).id == good.id
    assert store.load(good.id)[0].cards == changed.cards


@pytest.mark.parametrize("step", range(3))
def test_a_save_on_a_full_disk_leaves_nothing_behind(analysis, data_folder, monkeypatch, step):
    def files():
        return {path: path.read_bytes() for path in data_folder.rglob("*") if path.is_file()}

    def fill_up(_):
        if next(writes) == step:
            raise OSError(28, "No space left on device")

    good = store.save(analysis, None)
    before = files()
    changed = replace(analysis.with_card_edited(analysis.cards[0].id, notes="New"), data=load_sample("lanes"))
    monkeypatch.setattr(os, "fsync", fill_up)
    for last in (good, None):
        writes = iter(range(9))
        with pytest.raises(OSError, match="No space"):
            store.save(changed, last)
        assert files() == before
    assert [path.name for path in (data_folder / "analyses").iterdir()] == [good.id]


def test_recent_analyses_come_newest_first_and_can_be_deleted(analysis, data_folder):
    ids = [store.save(replace(analysis, title=title), None).id for title in ("old", "broken", "new")]
    (data_folder / "analyses" / ids[1] / "analysis.json").write_text("{")
    for age, name in enumerate(ids):
        os.utime(data_folder / "analyses" / name / "analysis.json", (age, age))
    assert [entry.name for entry in store.recent(5)] == ["new", "old"]
    store.delete(ids[2])
    assert [entry.name for entry in store.recent(5)] == ["old"]
    assert not (data_folder / "analyses" / ids[2]).exists()


def test_work_deleted_in_another_tab_is_saved_again(analysis):
    first = store.save(analysis, None)
    store.delete(first.id)
    assert store.load(store.save(analysis, first).id)[0].cards == analysis.cards


@pytest.mark.parametrize("address", ["", "..", "0" * 32, "0" * 32 + "\n", "*"])
def test_only_a_real_id_opens_anything(analysis, address):
    store.save(analysis, None)
    with pytest.raises(InputError, match="No saved analysis"):
        store.load(address)


def test_other_accounts_cannot_read_the_saves(analysis, data_folder):
    (data_folder / "analyses").mkdir(parents=True)
    (data_folder / "analyses").chmod(0o755)
    store.save(analysis, None)
    account.key()
    assert [path for path in data_folder.rglob("*") if path.stat().st_mode & 0o077] == []
