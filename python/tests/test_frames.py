from pathlib import Path

import pytest
from conftest import HOLES, Start, command

import vakra


def test_a_hole_is_missing_and_not_zero(start: Start) -> None:
    run = start("--agent", "gold", capability="1,2", tasks=2)

    def agent(episode: vakra.Episode) -> str:
        if episode.task == "ferry-001":
            raise vakra.Hole("down")
        return "007"

    vakra.play(agent, run.address, "mine")
    lines = run.episodes(HOLES)
    frame = vakra.read_episodes(run.out)
    assert list(frame.task) == [line["task"] for line in lines]
    assert list(frame.steps) == [len(line["calls"] or []) for line in lines]
    assert (frame.score.dtype, frame.exact_match.dtype) == ("Int64", "boolean")
    assert frame["timing.wall_s"].sum() > 0 and "calls" not in frame and "judge" not in frame
    mine = frame[frame.agent == "remote:mine"]
    assert list(mine[mine.score.isna()].task) == ["ferry-001"]
    assert set(mine[mine.score == 0].answer) == {"007"}
    whole = vakra.read_episodes(run.out, transcripts=True)
    assert list(whole.calls) == [line["calls"] for line in lines]

    scores = vakra.read_scores(run.out)
    overall = scores[scores.capability.isna()].set_index("agent")
    assert len(scores) == 6 and overall.score["gold"] == 1
    assert scores.strict.dtype == frame["usage.agent.cost_usd"].dtype == "Float64"
    assert overall.complete.to_dict() == {"gold": True, "remote:mine": False}
    assert overall["score_bounds.upper"]["remote:mine"] > 0
    assert overall["coverage.infra_errors"]["remote:mine"] == 1


def test_a_folder_that_cannot_be_read_says_where_and_why(tmp_path: Path) -> None:
    with pytest.raises(FileNotFoundError, match="--out"):
        vakra.read_episodes(tmp_path)
    command("run", "--domain", "ferry_line", "--capability", "2", "--limit", "1", "--out", tmp_path)
    lines = tmp_path / "episodes.jsonl"
    count = len(lines.read_text().splitlines())
    lines.write_text(lines.read_text() + '{"cut')
    with pytest.raises(ValueError, match=f"episodes.jsonl:{count + 1} is not"):
        vakra.read_episodes(tmp_path)
    lines.write_text("")
    assert vakra.read_episodes(tmp_path).score.empty
    (tmp_path / "summary.json").write_text('{"format": 2}')
    with pytest.raises(ValueError, match="has format 2"):
        vakra.read_scores(tmp_path)
