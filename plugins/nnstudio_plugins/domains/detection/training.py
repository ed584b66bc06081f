"""Training the three stages, with hard negatives, from one split's pictures alone."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from nnstudio.sdk import Array, Context, Dataset, Model, ModelChoice, State, Text
from nnstudio.sdk.learning import Learning
from nnstudio.sdk.members import fit_member, predict_member
from nnstudio.sdk.pictures.gabor import angles, gabor_responses
from nnstudio.sdk.pictures.haar import haar_patterns
from nnstudio.sdk.pictures.sizing import Size, sized
from nnstudio_plugins.domains.detection.scenes import ACROSS, DOWN, Scene, compose
from nnstudio_plugins.domains.detection.stages import Stages, evened, strengths
from nnstudio_plugins.domains.detection.windows import PIXELS, WINDOW, as_window, overlap

WAVELENGTHS, DIRECTIONS = (4, 8), 4
FEWEST_POSITIVES, MOST_POSITIVES = 1200, 6000  # with their shifted copies
SHIFT, STRETCH, TURN = 1.0, 0.09, 0.1  # the most: in a window's pixels, as a share, and in radians
SHARPEN = 1.5  # the most fine detail that is added, as a multiple of what there is
MISSED = 0.01  # the share of the positives that the template may drop
LENIENCE = 0.3  # it never asks for more of their median match, since a new background lowers it
TRAINING_SCENE = Size(120, 180, 1)
NEGATIVE = 0.3  # a window that overlaps every object less than this is a negative
MOST_NEGATIVES = 400_000
HAAR_BLOCKS, HAAR_FEATURES = (2, 3, 4, 6), 300


def train(model: Model, objects: Sequence[Array], others: Sequence[Array], ctx: Context) -> State:
    """From the pixels of patches that show the object, and of pictures of any size that do not."""
    options, rng = model.options, ctx.rng()
    state: State = {"gamma": options.gamma, "tallness": float(np.median([len(p) / p.shape[1] for p in objects]))}
    stages = Stages(model, state)
    positives, sources = _varied(objects, options.mirror, ctx)
    positives, count = stages.corrected(positives), len(positives)
    template = evened(positives).mean(axis=0)
    state["template"] = template / max(np.linalg.norm(template), 1e-9)
    least, usual = np.quantile(stages.match(positives), [MISSED, 0.5]).tolist()
    state |= {"least_match": min(least, LENIENCE * usual), "usual_match": usual}
    # The user's own negatives come first and are always learned, even those that the template drops.
    given = stages.corrected(np.array([as_window(others[k]) for k in rng.permutation(len(others))[: count // 2]]))
    gathered = _negatives(stages, objects, others, ctx.between(0, 0.3, Text("Gathering negatives")))
    pool = np.vstack([given, rng.permutation(gathered)])
    first = pool[: len(given) + count]
    state |= _gabor_axes(np.vstack([positives, first]), options.components)
    hardest = _mine(stages, positives, sources, pool, len(first), ctx.between(0.3, 0.7))
    hard = pool[np.union1d(hardest[:count], np.arange(len(first) // 3))]
    state["patterns"] = _telling_patterns(stages, positives, hard, rng)
    last = ctx.between(0.7, 1, Text("Training AdaBoost"))
    state["boosted"] = _fit(options.second, stages.contrasts(positives), stages.contrasts(hard), sources, last)
    return state


def _mine(stages: Stages, positives: Array, sources: Array, pool: Array, first: int, ctx: Context) -> Array:
    """Train the network on the first negatives, then again with those of the pool that it took most for the object.

    It goes in the state, with a count of each round. Returns the pool's rows, the hardest first.
    """
    options, state, rounds, curves = stages.model.options, stages.state, [], list[Learning]()
    wanted, unwanted, chosen = (
        stages.components(positives),
        ctx.wait_for(lambda: stages.components(pool)),
        np.arange(first),
    )
    for index in range(options.rounds + 1):
        part = ctx.part(index, options.rounds + 1, Text("Training the network, round {number}", number=index + 1))
        state["network"] = _fit(options.network, wanted, unwanted[chosen], sources, part.keeping(curves))
        chances = predict_member(stages.model, state["network"], unwanted)[:, 1]
        hardest = np.argsort(-chances, kind="stable")
        rounds.append([len(chosen), len(pool), np.count_nonzero(chances > 0.5)])
        chosen = np.append(chosen, hardest[~np.isin(hardest, chosen)][: len(positives)])
    reason = Text("This is the network's last round. For fewer false alarms, add pictures of what it boxes by mistake.")
    for curve in curves[-1:]:
        ctx.report(1, replace(curve, stop_reason=reason))
    state["rounds"] = np.array(rounds)
    return hardest


def _varied(objects: Sequence[Array], mirror: bool, ctx: Context) -> tuple[Array, Array]:
    """Windows on the patches, a little off as a scan's are, and the patch that each came from."""
    from scipy.ndimage import gaussian_filter, map_coordinates

    rng, fine = ctx.part(0, 1).rng(), Size(2 * WINDOW.height, 2 * WINDOW.width, 1)
    count = np.clip(4 * len(objects), FEWEST_POSITIVES, MOST_POSITIVES)
    sources = np.resize(rng.permutation(len(objects)), count)
    patches = {source: sized(objects[source], fine)[..., 0] for source in np.unique(sources)}
    middle = (np.array(fine[:2])[:, None] - 1) / 2
    down, across = np.indices(fine[:2]).reshape(2, -1) - middle
    windows = np.empty((count, PIXELS), np.uint8)
    for row, (stretch, turn, right, lower, facing) in enumerate(rng.uniform(-1, 1, (count, 5))):
        ctx.check()
        places = across * (-1 if mirror and facing < 0 else 1) + 1j * down
        places = places * np.exp(STRETCH * stretch + 1j * TURN * turn) + 2 * SHIFT * (right + 1j * lower)
        places = np.array([places.imag, places.real]) + middle
        moved = map_coordinates(patches[sources[row]], places, order=1, mode="nearest")
        windows[row] = as_window(moved.reshape(fine))
    # Moving a patch blurs it, and a blur must not become the mark of the object.
    images = windows.reshape(count, *WINDOW[:2]).astype(float)
    images += rng.uniform(0, SHARPEN, (count, 1, 1)) * (images - gaussian_filter(images, 1, axes=(1, 2)))
    return images.clip(0, 255).round().astype(np.uint8).reshape(count, PIXELS), sources


def _negatives(stages: Stages, objects: Sequence[Array], others: Sequence[Array], ctx: Context) -> Array:
    """Windows that pass the template but hold no object, or only a part of one."""
    rng, found, tallness = ctx.rng(), [], stages.state["tallness"]
    area = sum(picture.shape[0] * picture.shape[1] for picture in others)
    count = int(np.clip(max(len(objects) / 12, 2 * area / np.prod(TRAINING_SCENE)), 8, 60))
    scenes = [
        compose(
            [objects[k] for k in rng.integers(len(objects), size=ACROSS * DOWN)], others, tallness, TRAINING_SCENE, rng
        )
        for _ in range(count)
    ]
    large = [picture for picture in others if min(picture.shape[:2]) >= 3 * WINDOW.height]
    scenes += [Scene(large[k], np.empty((0, 4))) for k in rng.permutation(len(large))[:100]]
    for index, scene in enumerate(scenes):
        ctx.report(index / len(scenes))
        _, windows, boxes = stages.matching(scene.pixels, ctx)
        clear = np.ones(len(boxes), bool)
        for box in scene.objects:
            clear &= overlap(boxes, box) < NEGATIVE
        found.append(windows[rng.permutation(np.flatnonzero(clear))[: MOST_NEGATIVES // len(scenes)]])
    return np.vstack(found)


def _gabor_axes(windows: Array, components: int) -> State:
    """The bank as one matrix, and the principal axes of its strengths."""
    pixels = np.eye(PIXELS).reshape(PIXELS, *WINDOW[:2])
    filters = np.hstack(
        [gabor_responses(pixels, *each).reshape(PIXELS, -1) for each in product(WAVELENGTHS, angles(DIRECTIONS))]
    )
    bank = np.hstack([filters.real, filters.imag]).astype(np.float32)
    measures = strengths(windows, bank)
    variances, axes = np.linalg.eigh(np.cov(measures.T))
    variances = np.maximum(variances[-components:], 1e-12)
    # Half way to equal variances: the small components count, but their noise does not drown the large ones.
    axes = (axes[:, -components:] / (variances * variances.mean()) ** 0.25).astype(np.float32)
    return {"bank": bank, "axes": axes, "centre": measures.mean(axis=0) @ axes}


def _telling_patterns(stages: Stages, positives: Array, negatives: Array, rng: np.random.Generator) -> Array:
    """A random choice among the Haar features that best part the two, since the very best are all alike."""
    blocks = product(HAAR_BLOCKS, HAAR_BLOCKS)
    patterns = np.vstack([haar_patterns(WINDOW[:2], block, (2, 2)) for block in blocks])
    every = Stages(stages.model, {"patterns": patterns})
    first, second = (every.contrasts(rng.permutation(windows)[:400]) for windows in (positives, negatives))
    merit = (first.mean(axis=0) - second.mean(axis=0)) ** 2 / (first.var(axis=0) + second.var(axis=0) + 1e-12)
    return patterns[rng.permutation(np.argsort(-merit, kind="stable")[: 4 * HAAR_FEATURES])[:HAAR_FEATURES]]


def _fit(choice: ModelChoice, positives: Array, negatives: Array, sources: Array, ctx: Context) -> State:
    """Copies of one patch stay on one side of any split that the member makes."""
    X, labels = np.vstack([positives, negatives]).astype(float), np.repeat([1, 0], [len(positives), len(negatives)])
    names = tuple(str(number + 1) for number in range(X.shape[1]))
    groups = np.append(sources, -1 - np.arange(len(negatives)))
    return fit_member(choice, Dataset(X, np.eye(2)[labels], "classification", names, ("0", "1"), groups=groups), ctx)
