"""Training against a Java robot."""

from pathlib import Path

from tankq.env.robocode.driver import Driver
from tankq.env.robocode.robots import java_robots
from tankq.experiments.runs.folder import Run


def test_a_run_against_a_jar_outlasts_its_java(installation, java_folder, cli, monkeypatch):
    Path("rival.jar").write_bytes(java_robots("mine.Wanderer", java_folder)[0].jar)
    processes, send, sent = set(), Driver.send, 0

    def send_until_killed(driver, message):
        nonlocal sent
        processes.add(driver.process)
        if Path("run/agent.npz").exists() and (sent := sent + 1) == 100:
            driver.process.kill()
        send(driver, message)

    monkeypatch.setattr(Driver, "send", send_until_killed)
    options = "--no-pictures", "--steps", 300, "--eval-rounds", 1
    complaint = cli.refuses("train", "--opponent", "rival.jar", "--out", "run", *options)
    assert "Java stopped" in complaint and "--resume run" in complaint
    assert len(processes) == 2  # one for learning, and one for all the measuring

    cli.train("--resume", "run")
    run = Run.open("run")
    assert run.rows()[-1]["step"] == 300 and 0 < run.rows()[-1]["eval_score_share"] <= 1
    assert "random_score_share" in run.baselines()
    assert all(process.poll() is not None for process in processes)
