"""What the recorders share: saving what MuJoCo's OpenGL renderer drew."""

import mujoco
import numpy as np

FEWEST_PIXELS = 4
SKY = 0.3  # The sky box has a depth, beyond this share of the far plane's.


def save(path, model, colour, metres, parts):
    """`parts` holds an id and a type for each pixel. Saves a mask for each thing that moves."""
    ids, types = parts[..., 0], parts[..., 1]
    masks = {}
    for body in np.flatnonzero(model.body_weldid):
        own = np.isin(ids, np.flatnonzero(model.geom_bodyid == body))
        masks[f"body {model.body(body).name or body}"] = own & (types == mujoco.mjtObj.mjOBJ_GEOM)
    masks["sites"] = types == mujoco.mjtObj.mjOBJ_SITE
    masks["tendons"] = types == mujoco.mjtObj.mjOBJ_TENDON
    known = (metres < 65.5) & ((ids >= 0) | (metres < SKY * model.vis.map.zfar * model.stat.extent))
    masks = {name: mask for name, mask in masks.items() if mask.sum() >= FEWEST_PIXELS}
    np.savez(path, colour=colour, depth=np.where(known, 1000 * metres, 0), **masks)
