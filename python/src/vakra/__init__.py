"""Play a vakra run's episodes with a Python function, and read its results.

    def agent(episode: vakra.Episode) -> str:
        return episode.tools[0](query=episode.query)

    vakra.play(agent, "127.0.0.1:7300", "mine")

docs/reference/python.md in vakra's repository is the manual.
"""

from vakra._attempt import Agent
from vakra._cli import main
from vakra._episode import Episode, Response, Step, Tool, Turn
from vakra._errors import EpisodeOver, Hole, SetupError
from vakra._frames import read_episodes, read_scores
from vakra._play import Played, play, play_async

__all__ = [
    "Agent",
    "Episode",
    "EpisodeOver",
    "Hole",
    "Played",
    "Response",
    "SetupError",
    "Step",
    "Tool",
    "Turn",
    "main",
    "play",
    "play_async",
    "read_episodes",
    "read_scores",
]
