import time

from gui.jobs import WARMING_UP


def test_no_job_runs_while_libraries_are_imported_and_none_is_lost(user):
    jobs, events = user.workspace.jobs, []

    def start(lane):
        def state(_):
            events.append(lane)
            time.sleep(0.03)
            events.append(lane)

        jobs.start(lane, state, lambda _: lane == "opening" and start("predicting"))

    start("opening")
    start(WARMING_UP)
    user.wait()
    assert events == ["opening"] * 2 + [WARMING_UP] * 2 + ["predicting"] * 2
