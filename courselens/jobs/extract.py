"""A worker's part of a job: one file to stored results. A stage whose table is there already does not run.

The heavy libraries are imported where they are needed, so a renamed or copied file costs its hash and nothing else.
"""

import hashlib
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from courselens.errors import DamageError
from courselens.jobs import staging
from courselens.jobs.orders import Made, Order
from courselens.library.catalogue import Holding
from courselens.library.recipes import core_of, digest, extended, same_models
from courselens.library.results import Result, content_folder, content_key, is_stored
from courselens.library.store import Store
from courselens.library.summaries import complete
from courselens.settings import Settings
from courselens.sources.opening import open_source
from courselens.sources.source import FileChangedError, Source, SourceFile
from courselens.workers.link import Link
from pipeline_lib.errors import ModelUnavailable
from pipeline_lib.formats import Medium
from pipeline_lib.media.limits import MAX_BYTES, check_bytes
from pipeline_lib.models.hub import pinned

PAGE_SECONDS, SPEECH_SHARE = 0.4, 0.1
"""About what a page takes, and a second of speech. They only put files in order."""


@dataclass(frozen=True, slots=True)
class Extract:
    """A task that makes one file's results whole. It changes no result that is whole, so it is safe to run again."""

    settings: Settings
    store: Store
    origin: str
    file: SourceFile
    medium: Medium
    order: Order
    content: str | None
    """Known if the file is unchanged. Its source is then opened only if a stage that reads media has to run."""
    held: Holding | None = None
    """What the generation had of it when this was planned."""
    alike: tuple[Holding, ...] = ()
    """The contents of files of its size. If it proves to be one of them, it is a copy, and that holding will do."""

    def __call__(self, link: Link) -> Made:
        try:
            return self._run(link)
        except DamageError:  # a prune may have taken what an earlier run left, just as this one began to use it
            return self._run(link)

    def source(self) -> Source:
        return open_source(self.origin, self.settings)

    def _run(self, link: Link) -> Made:
        if (known := self.content or link.memo) and not self._unread(known):
            link.claim(content := known)
        elif isinstance(found := self._read_media(link), Holding):
            return Made(found)
        else:
            content = found
        if seconds := self._seconds_left(content):
            link.pause(content, seconds)
        made = Made(Holding(content, self.order.core, 0, 0, 0))
        result, lenders = self._seen(content, link)
        result = self._heard(result, made, link)
        holding = complete(result, lenders=lenders).holding()
        if self.order.sound:
            sound = complete(replace(result, recipe=self.order.sound)).summary()
            holding = replace(
                holding, sound=self.order.sound, seconds=sound.seconds, fault=holding.fault or sound.fault
            )
        if holding.pages:
            codes = replace(result, recipe=self.order.codes_recipe)
            complete(codes, partial(staging.code_pages, codes, self.settings.cache, self.order.models, link))
            holding = replace(holding, codes=codes.recipe)
        if holding.documents and self.order.vectors:
            holding = replace(holding, vectors=self._embedded(holding, self.order.vectors, made, link))
        return replace(made, holding=holding)

    def _seconds_left(self, content: str) -> float:
        """Guess what the stages take that follow the reading of the media."""
        if self.held:
            return self.held.pages * PAGE_SECONDS + self.held.seconds * SPEECH_SHARE * bool(self.order.speech_model)
        if "pages" not in (result := Result(self.store, content, self.order.core)).stages:
            return 0.0
        from courselens.library.tables import load_times

        return len(load_times(result)) * PAGE_SECONDS

    def _unread(self, content: str) -> list[tuple[Result, str]]:
        """List the stages that need the media, but for the speech, which needs the regions first."""
        results = (Result(self.store, content, recipe) for recipe in (self.order.core, self.order.sound) if recipe)
        stages = ((result, stage) for result in results for stage in result.stages if stage in staging.FROM_MEDIA)
        return [(result, stage) for result, stage in stages if not staging.is_there(result, stage)]

    def _read_media(self, link: Link) -> str | Holding:
        """Store what needs the media, and return the file's content. For a copy, return the holding instead."""
        check_bytes(self.file.size, MAX_BYTES.get(self.medium))  # before it is downloaded and hashed
        with self.source().fetch(self.file) as path:
            link.claim(content := content_of(path, self.medium))
            for copy in self.alike:
                if (
                    copy.content == content
                    and same_models(copy.recipe, self.order.core)
                    and is_stored(self.store, copy)
                ):
                    return copy
            unread = self._unread(content)
            tables = [staging.FROM_MEDIA[stage](result, path, self.medium, link) for result, stage in unread]
        # Only now is it known that the bytes that were read are the bytes that were hashed.
        for (result, stage), table in zip(unread, tables, strict=True):
            staging.store_first(result, stage, table)
        return content

    def _seen(self, content: str, link: Link) -> tuple[Result, tuple[str, ...]]:
        """Make the words and the regions. Return their result, without speech, and its lenders."""
        order, plain = self.order, Result(self.store, content, self.order.core)
        if "pages" not in plain.stages:
            return plain, ()
        lenders = self._earlier_lenders(plain) if order.lenders is None else order.lenders
        lenders = staging.read_pages(plain, lenders, order.decks, self.settings.cache, order.models, link)
        return replace(plain, recipe=extended(order.core, lenders)), lenders

    def _earlier_lenders(self, plain: Result) -> tuple[str, ...] | None:
        """Return the lenders of a stored reading that these decks allow, such as that of a copy, if there is one."""
        offered = {deck.content for deck in self.order.decks}
        for key in sorted(plain.stored(), reverse=True) if offered else ():
            recipe, _, name = key.removeprefix(content_folder(plain.content)).rpartition("/")
            if name == "summary.json" and core_of(recipe) == plain.recipe:
                with suppress(DamageError):
                    if offered.issuperset(lenders := replace(plain, recipe=recipe).summary().lenders):
                        return lenders
        return None if offered else ()

    def _heard(self, seen: Result, made: Made, link: Link) -> Result:
        """Return a result with the speech that is ordered, or else with that which it had."""

        def spoken(step: str | None) -> Result | None:
            result = replace(seen, recipe=f"{seen.recipe}/{step}")
            return result if step and result.has("speech") else None

        step, name = self.order.speech, self.order.speech_model
        if step is None or name is None:
            return spoken(step) or seen
        try:
            name = name if spoken(step) else pinned(name, self.settings.prepared_models)
            result = replace(seen, recipe=f"{seen.recipe}/{_with_model(step, name)}")
            if not result.has("speech"):
                with self.source().fetch(self.file) as path:
                    if content_of(path, self.medium) != seen.content:
                        raise FileChangedError
                    table = staging.speech_table(seen, path, name, self.settings.prepared_models, link)
                self.store.put(result.table("speech"), table)
        except ModelUnavailable as error:
            made.wanting["speech"] = str(error)
            return spoken(self.order.spoken) or seen
        made.pins["speech"] = name
        return result

    def _embedded(self, holding: Holding, step: str, made: Made, link: Link) -> str | None:
        """Return the recipe of a holding's vectors, if they are stored or can be made."""
        result, name = Result(self.store, holding.content, f"{holding.recipe}/{step}"), self.order.embedder
        if name is None:
            return result.recipe if result.is_whole() else None
        try:
            if not result.has("vectors"):
                name = pinned(name, self.settings.prepared_models)
                result = replace(result, recipe=f"{holding.recipe}/{_with_model(step, name)}")
            complete(result, partial(staging.embed, self.store, holding, name, self.settings.prepared_models, link))
        except ModelUnavailable as error:
            made.wanting["vectors"] = str(error)
            return None
        made.pins["vectors"] = name
        return result.recipe


def content_of(path: Path, medium: Medium) -> str:
    """Return the key of a local file's content."""
    with path.open("rb") as media:
        return content_key(hashlib.file_digest(media, "sha256").hexdigest(), medium)


def _with_model(step: str, name: str) -> str:
    return f"{step.partition('@')[0]}@{digest(name)}"
