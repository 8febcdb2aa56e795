"""A sample of the power cuts. `python -m tests.e2e.crashes.power` tries them all."""

from random import Random

from tests.e2e.crashes.power import first_load, recorded


def test_a_power_cut_loses_nothing(tmp_path):
    random = Random(0)
    with recorded(tmp_path) as episodes:
        for episode in episodes:
            cuts = list(episode.cuts(random))
            for cut in (random.choice(cuts), cuts[-1]):
                assert not episode.losses(cut), (episode.name, cut.at, cut.database)


def test_without_the_folder_syncs_a_power_cut_loses_deliveries(tmp_path):
    with recorded(tmp_path, [first_load], syncs_folders=False) as (episode,):
        worst = next(cut for cut in episode.cuts(Random(0)) if cut.is_done)
        assert episode.losses(worst)["ledger"] == []
        assert not [path for path, _ in worst.disk if path.endswith(".csv")]
