"""Whether a project is ready to train, what that would add, how long it takes, and when."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from datetime import datetime

from lmtc_assist.errors import UserError
from lmtc_assist.jobs import recipes, updates
from lmtc_assist.jobs.folder import Order
from lmtc_assist.jobs.recipes import Recipe
from lmtc_assist.models.settings import Size, from_table
from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.settings import Settings
from lmtc_assist.project.training.device import check_device
from lmtc_assist.project.training.versions import Versions
from lmtc_assist.store import concepts, totals, versions
from lmtc_assist.store.versions import Version
from lmtc_assist.suggest.signals import adaptable
from lmtc_assist.suggest.version import RANKER, weighed_signals

NIGHT_HOURS = range(2, 5)
COUNTED = 1_000
_REFITTED = 0.15
"""About this share of the ranker's training is done again in an update."""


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
    stages: Mapping[str, float] = field(default_factory=dict, compare=False)
    """The time of each stage there."""


@dataclass(frozen=True)
class RecipePreview:
    """What a training with one recipe would be, if it started now."""

    description: str
    shortfall: str | None
    estimate: Estimate | None


@dataclass(frozen=True)
class Schedule:
    every: Size | None = None
    """Retrain whenever this many documents have been finished since the last training."""
    nightly: bool = False
    recipe: str = recipes.DEFAULT


class Plans:
    def __init__(self, data: ProjectData) -> None:
        self._data = data

    def labelled(self) -> tuple[int, int]:
        """How many finished documents with a label can be trained on, and how many are held out."""
        with self._data.store.read() as db:
            return totals.labelled(db)

    def task_examples(self, root: str) -> tuple[int, int]:
        """The same for the documents with a label in one task, up to `COUNTED` in all."""
        tasks = self._data.release.tasks(self._data.task_level)
        members = next(task.concepts for task in tasks if task.root == root)
        with self._data.store.read() as db:
            return totals.labelled_under(db, members, COUNTED)

    def shortfall(self, recipe: Recipe) -> str | None:
        """How many more documents a recipe needs, if any."""
        with self._data.store.read() as db:
            done = totals.documents(db, done=True)
        if done < (fewest := recipe.about.fewest_documents):
            return (
                f"The {recipe.name} recipe needs {fewest:,} finished documents, and the project "
                f"has {done:,}. Finish {fewest - done:,} more."
            )
        if not self.labelled()[0]:
            return "Finish 1 more document with a label: the others have none, or are held out."
        return None

    def preview(self, recipe: str) -> RecipePreview:
        chosen = recipes.load(recipe)
        shortfall = self.shortfall(chosen)
        estimate = None if shortfall else self.estimate(chosen)
        return RecipePreview(chosen.about.description, shortfall, estimate)

    def news(self) -> News:
        with self._data.store.read() as db:
            active = trained = versions.version(db, versions.active_name(db))
            # What a job of one model or task keeps dates from the training before it.
            while trained and trained.manifest["only"] is not None:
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
                active is not None and active.task_level != self._data.task_level,
            )

    def estimate(
        self, recipe: Recipe, only: str | None = None, order: Order | None = None
    ) -> Estimate | None:
        """From the project's last like training, else the recipe's rough rate, if it states one.

        There is no rough rate for `only` one model.
        """
        about, limit = recipe.about, Settings(self._data).get().learning_limit
        count = min(self.labelled()[0], limit)

        def rough(finished: int) -> float:
            reading = about.rough_seconds_per_thousand_concepts * len(self._data.release.taxonomy)
            learning = about.rough_seconds_per_thousand * finished
            scored = min(finished, recipe.settings.get(RANKER, {}).get("documents", finished))
            scoring = about.rough_seconds_per_thousand_scored * scored
            return about.rough_seconds + (reading + learning + scoring) / 1000

        updated, changed = self._to_update(order or Order(recipe.name, recipe.settings, only=only))
        with self._data.store.read() as db:
            like = [v for v in versions.all_versions(db) if _is_like(v, recipe)]
        earlier = updated or next((v for v in like if not v.manifest.get("updates")), None)
        if earlier:
            made = earlier.manifest
            took, then, stages = (
                made["seconds"],
                made["snapshot"]["finished"],
                made.get("stages", {}),
            )
            shares = {name: float(only in (None, name)) for name in made["parts"]}
            if updated:
                weighed = weighed_signals(self._data.folder / "models" / earlier.name)
                trained = weighed if updates.retrains_models(made, changed) else ()
                shares = {name: float(name in trained) for name in shares}
                shares[RANKER] = 1 if made["updates"] else _REFITTED
            for name, part in made["parts"].items():
                took += (shares[name] - (not part["kept"])) * part["seconds"]
                stages = stages | {part["title"]: shares[name] * part["seconds"]}
            growth = rough(count) / rough(then) if rough(then) else count / max(then, 1)
            return Estimate(took * growth, earlier.name, stages)
        return Estimate(rough(count), None) if rough(count) and not only else None

    def adaptation_estimate(self) -> Estimate | None:
        """The time of the latest adaptation that had a model to start from."""
        with self._data.store.read() as db:
            every = {version.name: version for version in versions.all_versions(db)}
        for version in every.values():
            made, base = version.manifest, every.get(version.base or "")
            if (
                made["task"]
                and not made["resumed"]
                and base
                and can_adapt(base, version.task_level)
            ):
                return Estimate(made["seconds"], version.name, made.get("stages", {}))
        return None

    def _to_update(self, order: Order) -> tuple[Version | None, int]:
        """The active version, if the job will probably only update it, and the changes since."""
        release, level = self._data.release.number, self._data.task_level
        with self._data.store.read() as db:
            if (active := versions.version(db, versions.active_name(db))) is None:
                return None, 0
            changed = totals.finished_since(db, updates.last_full(active.manifest)["revision"])
        can = updates.can_update(active.manifest, order, release, level, changed)
        return active if can and not Versions(self._data).damage(active.name) else None, changed

    def device(self) -> str:
        """Where the jobs of the pages and the schedule run."""
        return self._data.setting("device", "auto")

    def set_device(self, name: str) -> None:
        check_device(name)
        self._data.set_setting("device", name)

    def schedule(self) -> Schedule:
        return Schedule(**self._data.setting("schedule", {}))

    def set_schedule(self, chosen: Schedule) -> None:
        chosen = from_table(Schedule, asdict(chosen))
        if chosen.recipe not in recipes.names():
            raise UserError(f"A schedule's recipe must be one of: {', '.join(recipes.names())}.")
        self._data.set_setting("schedule", asdict(chosen))

    def schedule_obstacle(self) -> str | None:
        """Why a schedule that is switched on cannot run yet."""
        plan = self.schedule()
        return self.shortfall(recipes.load(plan.recipe)) if plan.every or plan.nightly else None

    def is_due(self, local_time: datetime) -> bool:
        """Counted from the last attempt, so that a training that fails is not tried without end."""
        plan = self.schedule()
        if not (plan.every or plan.nightly):
            return False
        with self._data.store.read() as db:
            if versions.unfinished_jobs(db):
                return False
            last = versions.last_training(db)
            finished = totals.newly_finished(db, last.revision if last else 0)
        nightfall = local_time.replace(hour=NIGHT_HOURS[0], minute=0, second=0, microsecond=0)
        tonight = last is not None and datetime.fromisoformat(last.queued) >= nightfall
        by_night = plan.nightly and local_time.hour in NIGHT_HOURS and finished > 0 and not tonight
        by_count = plan.every is not None and finished >= plan.every
        return (by_night or by_count) and self.schedule_obstacle() is None


def can_adapt(version: Version, task_level: int) -> bool:
    """Whether it has a model with the tasks of that level."""
    return adaptable().name in version.manifest["parts"] and version.task_level == task_level


def _is_like(version: Version, recipe: Recipe) -> bool:
    made = version.manifest
    return made["settings"] == recipe.settings and not (made["only"] or made["resumed"])
