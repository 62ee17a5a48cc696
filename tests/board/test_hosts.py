from tests.rig.sshd import free_port


def test_each_host_is_shown_with_what_waits_there_and_its_readings_count_here(
    clikae, machines, play
):
    clikae.claude("a")
    box = machines.add("box")
    machines.add("attic", port=free_port())
    session = box.session(box.claude("work", account="a"), "Fix the [b]redirect").limit()
    box.open_session(session, "waiting")

    async def script(board):
        await board.until("Fix the [b]redirect")
        await board.until("attic cannot be reached")
        await board.until("● a")
        assert "dry" in board.selected

    play(script)
