from dbt.task.runnable import GraphRunnableTask

from tests.shop import HEADER


def test_ctrl_c_is_an_interruption_even_if_dbt_then_fails_to_tidy_up(shop, monkeypatch):
    def interrupted(_):
        try:
            raise KeyboardInterrupt
        finally:
            raise ConnectionError("Connection already closed!")

    monkeypatch.setattr(GraphRunnableTask, "execute_nodes", interrupted)
    shop.drop("sale", "none", HEADER)
    said = shop.weir("run")
    assert (said.status, said.err) == (130, "Interrupted. Nothing is lost.\n")
