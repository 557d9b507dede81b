"""Whether a project is ready to train, what that would add, how long it takes, and when."""

from dataclasses import asdict, dataclass
from datetime import datetime

from lmtc_assist.errors import UserError
from lmtc_assist.jobs import recipes
from lmtc_assist.jobs.recipes import Recipe
from lmtc_assist.models.settings import Size, from_table
from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.settings import Settings
from lmtc_assist.store import concepts, totals, versions
from lmtc_assist.store.versions import Version

NIGHT_HOURS = range(2, 5)
COUNTED = 1_000


@dataclass(frozen=True)
class News:
    """What the active model has not been trained on."""

    finished: int
    accepted: int
    rejected: int
    taxonomy_changed: bool
    level_changed: bool


@dataclass(frozen=True)
class Estimate:
    seconds: float
    measured_on: str | None
    """The version whose training it is scaled from. None for the recipe's rough rate."""


@dataclass(frozen=True)
class Schedule:
    every: Size | None = None
    """Retrain whenever this many documents have been finished since the last training."""
    nightly: bool = False
    recipe: str = recipes.DEFAULT


def labelled(data: ProjectData) -> tuple[int, int]:
    """How many finished documents with a label can be trained on, and how many are held out."""
    with data.store.read() as db:
        return totals.labelled(db)


def task_examples(data: ProjectData, root: str) -> tuple[int, int]:
    """The same for the documents with a label in one task, up to `COUNTED` in all."""
    members = next(t.concepts for t in data.release.tasks(data.task_level) if t.root == root)
    with data.store.read() as db:
        return totals.labelled_under(db, members, COUNTED)


def shortfall(data: ProjectData, recipe: Recipe) -> str | None:
    """How many more documents a recipe needs, if any."""
    with data.store.read() as db:
        done = totals.documents(db, done=True)
    if done < (fewest := recipe.about.fewest_documents):
        return (
            f"The {recipe.name} recipe needs {fewest:,} finished documents, and the project has "
            f"{done:,}. Finish {fewest - done:,} more."
        )
    if not labelled(data)[0]:
        return "Finish 1 more document with a label: the others have none, or are held out."
    return None


def news(data: ProjectData) -> News:
    with data.store.read() as db:
        active = trained = versions.version(db, versions.active_name(db))
        # An adaptation teaches one task, so the rest dates from the training before it.
        while trained and trained.manifest["task"] is not None:
            if (base := versions.version(db, trained.base)) is None:
                break
            trained = base
        then = trained.manifest["snapshot"] if trained else {}
        revision = then.get("revision", 0)
        return News(
            totals.newly_finished(db, revision),
            totals.decided_since(db, revision, accepted=True),
            totals.decided_since(db, revision, accepted=False),
            bool(then) and then["release"] != concepts.release(db),
            active is not None and active.task_level != data.task_level,
        )


def estimate(data: ProjectData, recipe: Recipe) -> Estimate | None:
    """From the project's last like training, else the recipe's rough rate, if it states one."""
    about, count = recipe.about, min(labelled(data)[0], Settings(data).get().learning_limit)

    def rough(finished: int) -> float:
        reading = about.rough_seconds_per_thousand_concepts * len(data.release.taxonomy)
        return about.rough_seconds + (reading + about.rough_seconds_per_thousand * finished) / 1000

    with data.store.read() as db:
        earlier = next((v for v in versions.all_versions(db) if _is_like(v, recipe)), None)
    if earlier:
        took, then = earlier.manifest["seconds"], earlier.manifest["snapshot"]["finished"]
        growth = rough(count) / rough(then) if rough(then) else count / max(then, 1)
        return Estimate(took * growth, earlier.name)
    return Estimate(rough(count), None) if rough(count) else None


def schedule(data: ProjectData) -> Schedule:
    return Schedule(**data.setting("schedule", {}))


def set_schedule(data: ProjectData, chosen: Schedule) -> None:
    chosen = from_table(Schedule, asdict(chosen))
    if chosen.recipe not in recipes.names():
        raise UserError(f"A schedule's recipe must be one of: {', '.join(recipes.names())}.")
    data.set_setting("schedule", asdict(chosen))


def schedule_obstacle(data: ProjectData) -> str | None:
    """Why a schedule that is switched on cannot run yet."""
    plan = schedule(data)
    return shortfall(data, recipes.load(plan.recipe)) if plan.every or plan.nightly else None


def is_due(data: ProjectData, local_time: datetime) -> bool:
    """Counted from the last attempt, so that a training that fails is not tried without end."""
    plan = schedule(data)
    if not (plan.every or plan.nightly):
        return False
    with data.store.read() as db:
        if versions.unfinished_jobs(db):
            return False
        last = versions.last_training(db)
        finished = totals.newly_finished(db, last.revision if last else 0)
    nightfall = local_time.replace(hour=NIGHT_HOURS[0], minute=0, second=0, microsecond=0)
    tonight = last is not None and datetime.fromisoformat(last.queued) >= nightfall
    by_night = plan.nightly and local_time.hour in NIGHT_HOURS and finished > 0 and not tonight
    by_count = plan.every is not None and finished >= plan.every
    return (by_night or by_count) and schedule_obstacle(data) is None


def _is_like(version: Version, recipe: Recipe) -> bool:
    made = version.manifest
    return made["settings"] == recipe.settings and not (made["only"] or made["resumed"])
