"""Fills the required roles that no heading gave away with the domain's guesses, and says that it did."""

from functools import partial

from pandas import DataFrame

from nnstudio.core.domain_roles import columns_in_role, declared_roles
from nnstudio.core.domains import domain_of
from nnstudio.core.layout import setup_of
from nnstudio.core.names import listed
from nnstudio.core.recipe import Recipe
from nnstudio.core.registry import blame
from nnstudio.core.roles import with_columns_in_role
from nnstudio.gui.banner import Banner, Message
from nnstudio.gui.worker import Worker
from nnstudio.gui.workspace import Workspace
from nnstudio.sdk import Role, Text
from nnstudio.sdk.text import joined, tr

Guessed = dict[Role, tuple[str, ...]]


class Guesses(Banner):
    def __init__(self, space: Workspace) -> None:
        super().__init__()
        self._document, self._worker = space.document, Worker(self, space.fail)
        self._document.replaced.connect(self._forget)
        self._tried: set[object] = set()
        self._guessed: Guessed = {}

    def refresh(self) -> None:
        """Once for each kind of job and set of columns, so that what the user undoes stays undone."""
        table, recipe = self._document.table, self._document.recipe
        if any(columns_in_role(recipe, role.id) != names for role, names in self._guessed.items()):
            self.say(None)
        if table and not self._document.run and (case := (recipe.domain_id, *table.frame.columns)) not in self._tried:
            self._tried.add(case)
            if _empty_roles(recipe):
                self._worker.restart(lambda ctx: _guess(recipe, table.frame), partial(self._take, recipe))

    def _take(self, recipe: Recipe, guessed: Guessed) -> None:
        if not guessed or self._document.table is None or recipe != self._document.recipe:
            return
        self._guessed = {role: names if role.many else names[:1] for role, names in guessed.items()}
        for role, names in self._guessed.items():
            recipe = with_columns_in_role(recipe, role.id, names)
        self._document.set_recipe(Text("changing a role"), recipe)
        parts = (_in_words(role, names) for role, names in guessed.items())
        self.say(Message([tr("Guessed from the values, so please check. {roles}.", roles=joined(parts, Text("; ")))]))

    def _forget(self) -> None:
        self._worker.cancel()
        self._tried, self._guessed = set(), {}
        self.say(None)


def _in_words(role: Role, names: tuple[str, ...]) -> Text:
    if role.many or len(names) == 1:
        return Text("{member}: {option}", member=role.title, option=listed(names, 3))
    return Text(
        "{role}: “{name}”, but {others} may suit better", role=role.title, name=names[0], others=listed(names[1:], 3)
    )


def _empty_roles(recipe: Recipe) -> list[Role]:
    return [role for role in declared_roles(recipe) if role.required and not columns_in_role(recipe, role.id)]


def _guess(recipe: Recipe, frame: DataFrame) -> Guessed:
    domain = domain_of(recipe)
    assert domain
    with blame(domain):
        likely = domain.likely_roles(frame.drop(columns=[*recipe.ignore, *recipe.include]), setup_of(recipe))
    return {role: likely[role.id] for role in _empty_roles(recipe) if likely.get(role.id)}
