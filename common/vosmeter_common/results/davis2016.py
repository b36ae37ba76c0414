"""The fifty sequences of DAVIS 2016. Its paper reports T on those without occlusion or strong deformation."""

STABLE = frozenset(
    """bear blackswan boat bus camel car-roundabout car-shadow car-turn cows dance-jump drift-straight
    drift-turn elephant flamingo hike hockey kite-surf kite-walk mallard-water motocross-bumps
    paragliding-launch rhino scooter-black soapbox stroller surf train""".split()  # noqa: SIM905
)
UNSTABLE = frozenset(
    """bmx-bumps bmx-trees breakdance breakdance-flare dance-twirl dog dog-agility drift-chicane goat
    horsejump-high horsejump-low libby lucia mallard-fly motocross-jump motorbike paragliding parkour
    rollerblade scooter-gray soccerball swing tennis""".split()  # noqa: SIM905
)
