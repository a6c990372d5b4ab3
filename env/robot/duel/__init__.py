"""The `duel` design: a wave surfer with a guess-factor gun, whose Q-function picks the move and the shot.

Read it in this order:

    Waves      waves, attributes, bins; launching starts a wave, and shooter follows it
    Targeting  neighbours, virtual_guns, targeting: where the enemy is on our waves, and its bullet on its own
    Movement   orbit, plans, danger, surfing: wave surfing by precise prediction
    Gun        shadows, gun: aiming, with bullet shadows
    Robot      state, senses, chances, features, orders, reward, overlay, design

The kernels are also translated to Java, by `tankq export`.
"""
