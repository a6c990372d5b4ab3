// ${signature}. Exporting to this file again replaces it.
package ${package};

import static java.lang.Math.*;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.util.*;
import robocode.*;
import robocode.util.Utils;

/**
 * A tank that picks a way to move and to shoot every few ticks, by the Q-values of a small network.
 *
 * <p>After the first section, each section is the twin of one Python module of tankq, method for function and in
 * the same order. Robocode makes the robot anew for each round, so instance fields are the seat's SENSES and PILOT,
 * and static fields its MEMORY, which lasts for the battle.
 */
public class ${name} extends AdvancedRobot {
    // ---- Constants, filled in from the Python side

    ${constants}

    // ---- Robocode: reading the game, and coping with what the simulator never does

    /** Ticks without a scan after which the enemy is dead or out of range: the radar has been all round. */
    static final int LOST_TICKS = 30;

    double fieldWidth, fieldHeight, coolingRate;
    final Readings tank = new Readings();
    final List<Event> events = new ArrayList<>();
    ScannedRobotEvent scan;
    String targetName;
    double searchX, searchY;

    /** Taken once a tick, because firing changes what getEnergy and getGunHeat say at once. */
    static final class Readings {
        int time;
        double x, y, heading, velocity, energy, gunHeading, gunHeat, radarHeading;
        double gunTurnRemaining, radarTurnRemaining;
    }

    @Override public void run() {
        setAdjustGunForRobotTurn(true);
        setAdjustRadarForGunTurn(true);
        setAdjustRadarForRobotTurn(true);
        fieldWidth = getBattleFieldWidth();
        fieldHeight = getBattleFieldHeight();
        coolingRate = getGunCoolingRate();
        read();
        startSenses();
        track(tank.time, null);
        while (getOthers() > 0) { // the ticks after a win teach nothing
            giveOrders();
            execute();
            read();
            while (time < tank.time - 1) sense(time + 1, null, Collections.<Event>emptyList()); // skipped turns
            sense(tank.time, scan, events);
            scan = null;
            events.clear();
        }
    }

    void read() {
        tank.time = (int) getTime();
        tank.x = getX();
        tank.y = getY();
        tank.heading = getHeadingRadians();
        tank.velocity = getVelocity();
        tank.energy = getEnergy();
        tank.gunHeading = getGunHeadingRadians();
        tank.gunHeat = getGunHeat();
        tank.radarHeading = getRadarHeadingRadians();
        tank.gunTurnRemaining = getGunTurnRemainingRadians();
        tank.radarTurnRemaining = getRadarTurnRemainingRadians();
    }

    /** In a melee, the first robot seen is the enemy until it is dead or lost, and the others are ignored. */
    @Override public void onScannedRobot(ScannedRobotEvent event) {
        if (event.getTime() < getTime() || event.isSentryRobot()) return;
        if (scan == null && (targetName == null || lost()) && !event.getName().equals(targetName)) {
            targetName = event.getName();
            if (found || lost()) enemyEnergy = event.getEnergy();
        }
        if (event.getName().equals(targetName)) scan = event;
    }

    @Override public void onRobotDeath(RobotDeathEvent event) {
        if (event.getName().equals(targetName)) targetName = null;
    }

    @Override public void onBulletHit(BulletHitEvent event) { note(event, event.getName()); }

    @Override public void onHitRobot(HitRobotEvent event) { note(event, event.getName()); }

    @Override public void onHitByBullet(HitByBulletEvent event) { note(event, event.getName()); }

    @Override public void onBulletHitBullet(BulletHitBulletEvent event) { note(event, event.getHitBullet().getName()); }

    void note(Event event, String other) {
        if (getOthers() <= 1 || other.equals(targetName)) events.add(event);
    }

    boolean lost() { return time - scanTime >= LOST_TICKS; }

    /** On a field wider than the radar's range: go where the enemy was last seen, and from there anywhere. */
    void search() {
        if (length(searchX - tank.x, searchY - tank.y) < WALL_FEELER) {
            searchX = fieldWidth * (0.1 + 0.8 * Utils.getRandom().nextDouble());
            searchY = fieldHeight * (0.1 + 0.8 * Utils.getRandom().nextDouble());
        }
        driveAlong(atan2(searchX - tank.x, searchY - tank.y), FULL_THROTTLE);
    }

    // ---- env/battle.py

    int step = -1;

    void giveOrders() {
        if (time / TICKS_PER_STEP > step) {
            step = time / TICKS_PER_STEP;
            choose(decide());
        }
        lockRadar();
        if (lost()) {
            search();
        } else {
            searchX = enemyMotion(0).x;
            searchY = enemyMotion(0).y;
            carryOut();
        }
    }

    int decide() {
        if (DRIVER == Driver.RANDOM) return Utils.getRandom().nextInt(TACTICAL_ACTIONS);
        return DRIVER == Driver.FIXED ? FIXED_ACTION : evaluate(observe());
    }

    void sense(int now, ScannedRobotEvent seen, List<Event> happened) {
        track(now, seen);
        watchOwnWaves();
        watchEnemyFire(seen, happened);
    }

    // ---- env/geometry.py and env/rules.py

    static double relative(double angle) {
        return -PI <= angle && angle < PI ? angle : angle - TURN * floor((angle + PI) / TURN);
    }

    static double clamp(double value, double low, double high) { return value < low ? low : min(value, high); }

    static double clip(double value, double limit) { return clamp(value, -limit, limit); }

    static double length(double dx, double dy) { return sqrt(dx * dx + dy * dy); }

    static double square(double value) { return value * value; }

    // ---- env/senses/state.py and memory.py

    static final class Motion {
        double x, y, heading, velocity, turning, acceleration, bearing, distance, outX, outY, lateral, advancing;
        double direction = 1;
        int sinceBraking;
    }

    static final class Wave {
        double x, y, power, speed, bearing, escape, halfWidth, chance;
        int time;
        boolean live, real, passed;
        final int[] rows = new int[SEGMENTATION_COUNT];
        final double[] aims = new double[AIM_COUNT];
        final float[] threat = new float[BINS], visits = new float[BINS], recent = new float[BINS];
    }

    static final class Average {
        double value, count;

        Average(double value, double count) {
            this.value = value;
            this.count = count;
        }
    }

    final Motion[] myHistory = new Motion[HISTORY], enemyHistory = new Motion[HISTORY];
    final List<Wave> incoming = new ArrayList<>(), outgoing = new ArrayList<>(); // oldest first
    final Wave sketch = new Wave();
    final float[] profile = new float[BINS];
    int time, scanTime, lastWaveTime, lastAim;
    boolean found;
    double enemyEnergy, enemyHeat, aimedPower;

    static final Habits enemyVisits = new Habits(ENEMY_VISITS_TRUST, ENEMY_VISITS_DEPTH);
    static final Habits enemyRecent = new Habits(ENEMY_RECENT_TRUST, ENEMY_RECENT_DEPTH);
    static final Habits ownVisits = new Habits(OWN_VISITS_TRUST, OWN_VISITS_DEPTH);
    static final Habits ownRecent = new Habits(OWN_RECENT_TRUST, OWN_RECENT_DEPTH);
    static final Habits enemyShots = new Habits(ENEMY_SHOTS_TRUST, ENEMY_SHOTS_DEPTH);
    static final Average[] aimRatings = new Average[AIM_COUNT], enemyAims = new Average[AIM_COUNT];
    static final Average ratedWidth = new Average(FIRST_WIDTH[0], FIRST_WIDTH[1]);
    static final Average exposedWidth = new Average(FIRST_WIDTH[0], FIRST_WIDTH[1]);
    static final Average enemyHitRate = new Average(FIRST_RATING[0], FIRST_RATING[1]);

    static {
        for (int aim = 0; aim < AIM_COUNT; aim++) aimRatings[aim] = new Average(FIRST_RATING[0], FIRST_RATING[1]);
        for (int aim = 0; aim < AIM_COUNT; aim++) enemyAims[aim] = new Average(FIRST_ENEMY_AIMS[aim], 1);
    }

    void startSenses() {
        enemyEnergy = START_ENERGY;
        enemyHeat = START_HEAT + coolingRate;
        for (int index = 0; index < HISTORY; index++) {
            myHistory[index] = new Motion();
            enemyHistory[index] = new Motion();
        }
    }

    // ---- env/senses/habits.py

    static final class Habits {
        final float[][] shares = new float[ROWS][BINS];
        final double[] counts = new double[ROWS], trust;
        final double depth;

        Habits(double[] trust, double depth) {
            this.trust = trust;
            this.depth = depth;
        }
    }

    static void addBump(float[] profile, double weight, double factor, double halfWidth) {
        float centre = (float) ((clamp(factor, -1, 1) + 1) * MIDDLE_BIN);
        float steepness = (float) (1 / (BUMP_WIDTH * halfWidth * MIDDLE_BIN));
        for (int place = 0; place < BINS; place++) {
            float offset = (place - centre) * steepness, spread = 1 + offset * offset;
            profile[place] += (float) weight / (spread * spread);
        }
    }

    static void remember(Habits habits, Wave wave, double factor) {
        float[] bump = new float[BINS];
        addBump(bump, 1, factor, wave.halfWidth);
        for (int index = 0; index < SEGMENTATION_COUNT; index++) {
            if (habits.trust[index] > 0) {
                int row = wave.rows[index];
                habits.counts[row] = min(habits.counts[row] + 1, habits.depth);
                float share = (float) (1 / habits.counts[row]), shares[] = habits.shares[row];
                for (int place = 0; place < BINS; place++) shares[place] += share * (bump[place] - shares[place]);
            }
        }
    }

    static void recall(Habits habits, Wave wave, float[] profile) {
        double total = 0.5;
        Arrays.fill(profile, 0);
        for (int index = 0; index < SEGMENTATION_COUNT; index++) {
            int row = wave.rows[index];
            double count = habits.counts[row], weight = habits.trust[index] * count / (count + 3);
            total += weight;
            for (int place = 0; place < BINS; place++) profile[place] += (float) weight * habits.shares[row][place];
        }
        for (int place = 0; place < BINS; place++) profile[place] *= (float) (1 / total);
    }

    static double peak(float[] profile) {
        int best = MIDDLE_BIN;
        for (int index = 0; index < BINS; index++) if (profile[index] > profile[best]) best = index;
        return (double) best / MIDDLE_BIN - 1;
    }

    static double height(float[] profile, double factor) {
        double place = (clamp(factor, -1, 1) + 1) * MIDDLE_BIN;
        int left = (int) place;
        return profile[left] * (left + 1 - place) + profile[left + 1] * (place - left);
    }

    static double peakedness(float[] profile, double factor) {
        return square(height(profile, factor) / (height(profile, peak(profile)) + FAINT));
    }

    static void addPeaks(float[] total, float[] profile, double weight) {
        float scale = (float) (1 / (height(profile, peak(profile)) + FAINT));
        for (int place = 0; place < BINS; place++) {
            float square = (scale * profile[place]) * (scale * profile[place]);
            total[place] += (float) weight * square * square;
        }
    }

    // ---- env/senses/tracking.py

    Motion myMotion(int ticksAgo) { return myHistory[floorMod(time - ticksAgo, HISTORY)]; }

    Motion enemyMotion(int ticksAgo) { return enemyHistory[floorMod(time - ticksAgo, HISTORY)]; }

    void track(int now, ScannedRobotEvent seen) {
        Motion meBefore = myMotion(0), enemyBefore = enemyMotion(0);
        time = now;
        Motion me = myMotion(0), enemy = enemyMotion(0);
        me.x = tank.x;
        me.y = tank.y;
        me.heading = tank.heading;
        me.velocity = tank.velocity;
        double bearing, distance;
        if (seen != null) {
            bearing = tank.heading + seen.getBearingRadians();
            distance = seen.getDistance();
            enemy.x = tank.x + distance * sin(bearing);
            enemy.y = tank.y + distance * cos(bearing);
            enemy.heading = seen.getHeadingRadians();
            enemy.velocity = seen.getVelocity();
            found = true;
            scanTime = now;
        } else {
            enemy.x = found ? enemyBefore.x : fieldWidth / 2;
            enemy.y = found ? enemyBefore.y : fieldHeight / 2;
            enemy.heading = enemyBefore.heading;
            enemy.velocity = enemyBefore.velocity;
            bearing = atan2(enemy.x - tank.x, enemy.y - tank.y);
            distance = max(length(enemy.x - tank.x, enemy.y - tank.y), HALF_TANK);
        }
        double east = (enemy.x - tank.x) / distance, north = (enemy.y - tank.y) / distance;
        describe(enemy, enemyBefore, bearing, distance, east, north);
        describe(me, meBefore, bearing + PI, distance, -east, -north);
    }

    static void describe(Motion now, Motion before, double bearing, double distance, double outX, double outY) {
        now.bearing = bearing;
        now.distance = distance;
        now.outX = outX;
        now.outY = outY;
        now.turning = sin(now.heading - before.heading);
        now.acceleration = abs(now.velocity) - abs(before.velocity);
        now.sinceBraking = now.acceleration < -STILL ? 0 : before.sinceBraking + 1;
        now.lateral = now.velocity * sin(now.heading - bearing);
        now.advancing = -now.velocity * cos(now.heading - bearing);
        double leaning = abs(now.lateral) > STILL ? now.lateral : before.direction;
        now.direction = leaning < 0 ? -1 : 1;
    }

    double room(Motion motion, double dx, double dy) {
        double gapX = dx > 0 ? fieldWidth - HALF_TANK - motion.x : motion.x - HALF_TANK;
        double gapY = dy > 0 ? fieldHeight - HALF_TANK - motion.y : motion.y - HALF_TANK;
        return min((gapX + STILL) / (abs(dx) + 1e-9), (gapY + STILL) / (abs(dy) + 1e-9));
    }

    double orbitRoom(Motion motion, double way) {
        double clockwise = way * motion.direction;
        return room(motion, clockwise * motion.outY, -clockwise * motion.outX);
    }

    // ---- env/senses/waves.py

    static Wave nextWave(List<Wave> waves) {
        if (waves.size() == MAX_WAVES) waves.remove(0);
        Wave wave = new Wave();
        waves.add(wave);
        return wave;
    }

    static void forgetSpent(List<Wave> waves) {
        while (!waves.isEmpty() && !waves.get(0).live) waves.remove(0);
    }

    void launch(Wave wave, double x, double y, int when, double power, Motion target) {
        wave.x = x;
        wave.y = y;
        wave.time = when;
        wave.power = power;
        wave.speed = Rules.getBulletSpeed(power);
        wave.live = true;
        wave.bearing = atan2(target.x - x, target.y - y);
        wave.escape = target.direction * asin(MAX_SPEED / wave.speed);
        wave.halfWidth = TARGET_RADIUS / (target.distance * abs(wave.escape));
    }

    void classify(Wave wave, Motion target) {
        double flight = target.distance / wave.speed;
        double[] levels = { // of the TRAITS, in their order: each is rounded down and kept within its range below
            (abs(target.lateral) + 1.1) / 2,
            target.acceleration > 0.4 ? 2 : target.acceleration > -0.4 ? 1 : 0,
            flight / 12,
            3.5 * orbitRoom(target, 1) / (MAX_SPEED * flight),
            2.0 * orbitRoom(target, -1) / (MAX_SPEED * flight),
            3.0 * sqrt(target.sinceBraking / flight),
            target.advancing > 2.1 ? 2 : target.advancing > -2.1 ? 1 : 0,
        };
        for (int index = 0; index < SEGMENTATION_COUNT; index++) {
            wave.rows[index] = FIRST_ROWS[index];
            for (int trait = 0; trait < levels.length; trait++) {
                wave.rows[index] += STRIDES[index][trait] * (int) clamp(levels[trait], 0, TRAITS[trait] - 1);
            }
        }
    }

    static double gap(Wave wave, double x, double y, int when) {
        return length(x - wave.x, y - wave.y) - (when + 1 - wave.time) * wave.speed;
    }

    static double headingFactor(Wave wave, double heading) { return relative(heading - wave.bearing) / wave.escape; }

    static double placeFactor(Wave wave, double x, double y) {
        return headingFactor(wave, atan2(x - wave.x, y - wave.y));
    }

    double leadingFactor(Wave wave, Motion target, double turning) {
        double x = target.x, y = target.y;
        double dx = target.velocity * sin(target.heading), dy = target.velocity * cos(target.heading);
        double sin = clip(turning, MAX_TURNING), cos = otherSide(sin);
        for (double radius = 0; radius * radius < square(x - wave.x) + square(y - wave.y); radius += wave.speed) {
            double turnedX = dx * cos + dy * sin;
            dy = dy * cos - dx * sin;
            dx = turnedX;
            x = clamp(x + dx, HALF_TANK, fieldWidth - HALF_TANK);
            y = clamp(y + dy, HALF_TANK, fieldHeight - HALF_TANK);
        }
        return placeFactor(wave, x, y);
    }

    static void updateAverage(Average average, double sample, double depth) {
        average.count = min(average.count + 1, depth);
        average.value += (sample - average.value) / average.count;
    }

    static double hitChance(Average rate, Average meanWidth, double halfWidth) {
        double odds = rate.value * halfWidth / meanWidth.value;
        return odds / (odds + 1 - rate.value);
    }

    // ---- env/senses/incoming.py

    void watchEnemyFire(ScannedRobotEvent seen, List<Event> happened) {
        for (Event event : happened) {
            if (event instanceof BulletHitEvent) {
                enemyEnergy -= Rules.getBulletDamage(((BulletHitEvent) event).getBullet().getPower());
            } else if (event instanceof HitRobotEvent) {
                enemyEnergy -= RAM_DAMAGE;
            } else if (event instanceof HitByBulletEvent) {
                enemyEnergy += ENERGY_RETURN * ((HitByBulletEvent) event).getPower();
            }
        }
        if (seen != null) {
            noticeShot(enemyEnergy - seen.getEnergy());
            enemyEnergy = seen.getEnergy();
        }
        enemyHeat = max(enemyHeat - coolingRate, 0);

        for (Event event : happened) {
            if (event instanceof HitByBulletEvent) {
                Bullet bullet = ((HitByBulletEvent) event).getBullet();
                learnFromBullet(bullet, bullet.getX(), bullet.getY(), true);
            } else if (event instanceof BulletHitBulletEvent) {
                Bullet own = ((BulletHitBulletEvent) event).getBullet();
                learnFromBullet(((BulletHitBulletEvent) event).getHitBullet(), own.getX(), own.getY(), false);
            }
        }
        followWaves();
    }

    void noticeShot(double drop) {
        Motion shooter = enemyMotion(1);
        if (enemyMotion(0).velocity == 0 && abs(shooter.velocity) > 2 + POWER_TOLERANCE) {
            drop -= Rules.getWallHitDamage(min(abs(shooter.velocity) + 1, MAX_SPEED));
        }
        boolean possible = MIN_POWER - POWER_TOLERANCE < drop && drop < MAX_POWER + POWER_TOLERANCE;
        if (!possible || enemyHeat > 1.5 * coolingRate) return;
        enemyHeat = Rules.getGunHeat(drop);
        Wave wave = nextWave(incoming);
        Motion target = myMotion(2);
        launch(wave, shooter.x, shooter.y, time - 1, drop, target);
        classify(wave, target);
        updateAverage(exposedWidth, min(wave.halfWidth, 1), HIT_RATE_DEPTH);
        wave.aims[Aim.HEAD_ON] = 0;
        wave.aims[Aim.LINEAR] = leadingFactor(wave, target, 0);
        wave.aims[Aim.CIRCULAR] = leadingFactor(wave, target, target.turning);
        recall(ownVisits, wave, wave.visits);
        recall(ownRecent, wave, wave.recent);
        assessThreat(wave);
    }

    static void assessThreat(Wave wave) {
        recall(enemyShots, wave, wave.threat);
        for (int aim = 0; aim < SIMPLE_AIMS; aim++) {
            addBump(wave.threat, square(enemyAims[aim].value), wave.aims[aim], wave.halfWidth);
        }
        addPeaks(wave.threat, wave.visits, pow(enemyAims[Aim.HABIT].value, 3));
        addPeaks(wave.threat, wave.recent, pow(enemyAims[Aim.RECENT].value, 3));
    }

    void learnFromBullet(Bullet bullet, double x, double y, boolean hitUs) {
        for (Wave wave : incoming) {
            boolean onWave = abs(gap(wave, x, y, time - 1)) < MATCH_DISTANCE;
            if (wave.live && onWave && abs(wave.power - bullet.getPower()) < POWER_TOLERANCE) {
                double factor = headingFactor(wave, bullet.getHeadingRadians());
                remember(enemyShots, wave, factor);
                for (int aim = 0; aim < SIMPLE_AIMS; aim++) {
                    boolean explained = abs(factor - wave.aims[aim]) < wave.halfWidth;
                    updateAverage(enemyAims[aim], explained ? 1 : 0, ENEMY_AIM_DEPTH);
                }
                updateAverage(enemyAims[Aim.HABIT], peakedness(wave.visits, factor), 2 * ENEMY_AIM_DEPTH);
                updateAverage(enemyAims[Aim.RECENT], peakedness(wave.recent, factor), 2 * ENEMY_AIM_DEPTH);
                if (hitUs) {
                    updateAverage(enemyHitRate, 1, HIT_RATE_DEPTH);
                    noteVisit(wave, myMotion(0));
                }
                wave.live = false;
                break;
            }
        }
        for (Wave wave : incoming) if (wave.live) assessThreat(wave);
    }

    static void noteVisit(Wave wave, Motion me) {
        if (!wave.passed) {
            wave.passed = true;
            double factor = placeFactor(wave, me.x, me.y);
            remember(ownVisits, wave, factor);
            remember(ownRecent, wave, factor);
        }
    }

    void followWaves() {
        for (Wave wave : incoming) {
            double ahead = gap(wave, tank.x, tank.y, time);
            if (wave.live && ahead < 0) {
                noteVisit(wave, myMotion(0));
                if (ahead < -MATCH_DISTANCE) {
                    wave.live = false;
                    updateAverage(enemyHitRate, 0, HIT_RATE_DEPTH);
                }
            }
        }
        forgetSpent(incoming);
    }

    /** The first wave due more than `after` ticks from now, or null. */
    Wave soonestWave(double after) {
        Wave soonest = null;
        for (Wave wave : incoming) {
            double ticks = ticksUntil(wave);
            if (wave.live && ticks > after && (soonest == null || ticks < ticksUntil(soonest))) soonest = wave;
        }
        return soonest;
    }

    double ticksUntil(Wave wave) { return gap(wave, myMotion(0).x, myMotion(0).y, time) / wave.speed; }

    // ---- env/senses/outgoing.py

    double aimFactor(Wave wave, Motion target, int aim) {
        if (aim == Aim.HEAD_ON) return 0;
        if (aim <= Aim.CIRCULAR) return leadingFactor(wave, target, aim == Aim.CIRCULAR ? target.turning : 0);
        recall(aim == Aim.HABIT ? enemyVisits : enemyRecent, wave, profile);
        return peak(profile);
    }

    static int bestRatedAim() {
        int best = FIRST_RATED_AIM;
        for (int aim = best; aim < AIM_COUNT; aim++) if (aimRatings[aim].value > aimRatings[best].value) best = aim;
        return best;
    }

    void sendWave(double firedPower) {
        if (scanTime < time || (firedPower == 0 && time < lastWaveTime + WAVE_INTERVAL)) return;
        lastWaveTime = time;
        Wave wave = nextWave(outgoing);
        Motion me = myMotion(0), target = enemyMotion(1);
        launch(wave, me.x, me.y, time, firedPower > 0 ? firedPower : USUAL_POWER, target);
        classify(wave, target);
        wave.real = firedPower > 0;
        wave.chance = hitChance(aimRatings[lastAim], ratedWidth, wave.halfWidth);
        if (wave.real) {
            for (int aim = FIRST_RATED_AIM; aim < AIM_COUNT; aim++) wave.aims[aim] = aimFactor(wave, target, aim);
        }
    }

    void watchOwnWaves() {
        Motion enemy = enemyMotion(0);
        for (Wave wave : outgoing) {
            if (wave.live && gap(wave, enemy.x, enemy.y, time) <= 0) {
                wave.live = false;
                double factor = placeFactor(wave, enemy.x, enemy.y);
                remember(enemyVisits, wave, factor);
                if (!wave.real) continue;
                remember(enemyRecent, wave, factor);
                updateAverage(ratedWidth, min(wave.halfWidth, 1), RATING_DEPTH);
                for (int aim = FIRST_RATED_AIM; aim < AIM_COUNT; aim++) {
                    boolean hit = abs(factor - wave.aims[aim]) < wave.halfWidth;
                    updateAverage(aimRatings[aim], hit ? 1 : 0, RATING_DEPTH);
                }
            }
        }
        forgetSpent(outgoing);
    }

    // ---- env/senses/features.py

    double[] observe() {
        double[] out = new double[FEATURE_COUNT];
        Motion me = myMotion(0), enemy = enemyMotion(0);
        double energy = tank.energy, otherEnergy = max(enemyEnergy, 0);
        out[AT.distance] = me.distance / 300 - 1.5;
        out[AT.closeness] = square(120 / me.distance);
        out[AT.energy] = energy / 60 - 1;
        out[AT.enemy_energy] = otherEnergy / 60 - 1;
        out[AT.energy_lead] = (energy - otherEnergy) / (energy + otherEnergy + 10);
        out[AT.weakness] = max(1 - energy / 16, 0);
        out[AT.enemy_weakness] = max(1 - otherEnergy / 16, 0);
        out[AT.gun_heat] = tank.gunHeat / 0.8 - 1;
        out[AT.gun_ready] = tank.gunHeat < 0.35 ? 1 : 0;
        out[AT.enemy_gun_heat] = enemyHeat / 0.8 - 1;
        out[AT.speed] = abs(me.lateral) / 4 - 1;
        out[AT.advancing] = me.advancing / MAX_SPEED;
        out[AT.steadiness] = me.sinceBraking / 15.0 - 1;
        out[AT.enemy_speed] = abs(enemy.lateral) / 4 - 1;
        out[AT.enemy_same_way] = enemy.lateral * me.direction / MAX_SPEED;
        out[AT.enemy_advancing] = enemy.advancing / MAX_SPEED;
        out[AT.room_ahead] = orbitRoom(me, 1) / 150 - 1;
        out[AT.room_behind] = orbitRoom(me, -1) / 150 - 1;
        out[AT.room_to_retreat] = room(me, me.outX, me.outY) / 150 - 1;
        out[AT.enemy_room_to_retreat] = room(enemy, enemy.outX, enemy.outY) / 150 - 1;

        double best = aimRatings[bestRatedAim()].value;
        for (int aim = FIRST_RATED_AIM; aim < AIM_COUNT; aim++) {
            out[AT.circular_edge + aim - FIRST_RATED_AIM] = 0.5 - 4 * (best - aimRatings[aim].value) / (best + 0.1);
        }
        double width = USUAL_WIDTH / me.distance;
        out[AT.hit_rate] = 3 * sqrt(hitChance(aimRatings[bestRatedAim()], ratedWidth, width)) - 1.3;
        out[AT.enemy_hit_rate] = 4 * sqrt(hitChance(enemyHitRate, exposedWidth, width)) - 1.3;
        out[AT.experience] = 2 * enemyHitRate.count / HIT_RATE_DEPTH - 1;
        gainInFlight(out);

        Wave wave = soonestWave(0);
        if (wave != null) {
            describeWave(wave, me, out, AT.wave_urgency, SPOTS);
            wave = soonestWave(ticksUntil(wave));
            if (wave != null) describeWave(wave, me, out, AT.next_wave_urgency, NEXT_SPOTS);
        }
        for (int index = 0; index < out.length; index++) out[index] = clip(out[index], 1);
        return out;
    }

    void gainInFlight(double[] out) {
        double expected = 0, lucky = 0;
        for (Wave wave : outgoing) {
            if (wave.live && wave.real) {
                double gain = Rules.getBulletDamage(wave.power) + ENERGY_RETURN * wave.power;
                expected += gain * wave.chance;
                lucky += gain * min(wave.halfWidth, 1);
            }
        }
        out[AT.expected_gain] = expected / (expected + 15);
        out[AT.lucky_gain] = lucky / (lucky + 8);
    }

    void describeWave(Wave wave, Motion me, double[] out, int urgency, int spots) {
        int power = urgency + 1, offset = urgency + 2, threat = urgency + 3, visits = threat + spots;
        double ticks = ticksUntil(wave), here = placeFactor(wave, me.x, me.y);
        double factorPerPixel = me.direction / (wave.escape * length(me.x - wave.x, me.y - wave.y));
        double speed = abs(me.lateral), braking = min(speed / 2, ticks);
        double furthest = run(speed, ticks, orbitRoom(me, 1));
        double rearmost = (speed - braking) * braking - run(0, ticks - braking, orbitRoom(me, -1));
        out[urgency] = 8 / (ticks + 8);
        out[power] = wave.power / MAX_POWER;
        out[offset] = here * copySign(1, factorPerPixel);

        double meanVisits = 0;
        for (int spot = 0; spot < spots; spot++) {
            double factor = here + factorPerPixel * (rearmost + (furthest - rearmost) * spot / (spots - 1));
            double danger = height(wave.threat, factor);
            out[threat + spot] = 1.5 * danger / (danger + 0.4);
            out[visits + spot] = 5 * height(wave.visits, factor);
            meanVisits += out[visits + spot] / spots;
        }
        for (int spot = 0; spot < spots; spot++) out[visits + spot] -= meanVisits;
    }

    static double run(double speed, double ticks, double free) {
        double speedingUp = min(MAX_SPEED - speed, ticks);
        double distance = (speed + speedingUp) * ticks - square(speedingUp) / 2;
        return min(distance, (distance + free) / 2);
    }

    // ---- env/steering.py

    void lockRadar() {
        double offset = relative(enemyMotion(0).bearing - tank.radarHeading);
        if (found && time - scanTime < 2) {
            setTurnRadarRightRadians(offset + copySign(RADAR_OVERSHOOT, offset));
        } else if (abs(tank.radarTurnRemaining) < PI) {
            setTurnRadarRightRadians(copySign(4 * PI, offset));
        }
    }

    /** As a heading. */
    double orbitCourse(double x, double y, double outX, double outY, double way, double outward) {
        double around = way * otherSide(outward);
        double dx = around * outY + outward * outX, dy = outward * outY - around * outX;
        for (int pass = 0; pass < 2; pass++) {
            double side = copySign(1, dx);
            double limit = (fieldWidth / 2 - WALL_MARGIN - side * (x - fieldWidth / 2)) / WALL_FEELER;
            if (abs(dx) > limit) {
                dx = side * limit;
                dy = -side * way * otherSide(limit);
            }
            side = copySign(1, dy);
            limit = (fieldHeight / 2 - WALL_MARGIN - side * (y - fieldHeight / 2)) / WALL_FEELER;
            if (abs(dy) > limit) {
                dx = side * way * otherSide(limit);
                dy = side * limit;
            }
        }
        return atan2(dx, dy);
    }

    /** Of a unit vector. */
    static double otherSide(double side) { return sqrt(max(1 - side * side, 0)); }

    void driveAlong(double heading, double distance) {
        double gear = copySign(1, cos(heading - tank.heading));
        setTurnRightRadians(gear * sin(heading - tank.heading));
        setAhead(gear * distance);
    }

    void orbit(Motion me, double way, double outward, boolean moving) {
        driveAlong(orbitCourse(me.x, me.y, me.outX, me.outY, way, outward), moving ? FULL_THROTTLE : 0);
    }

    double shoot(int aim, double power, double waver) {
        Motion enemy = enemyMotion(0);
        power = min(min(power, max(enemyEnergy / 4 + 0.01, MIN_POWER)), tank.energy - ENERGY_RESERVE);
        boolean ready = lastAim == aim && abs(aimedPower - power) < 0.15 && aimedPower > 0;
        double heading = enemy.bearing, fired = 0;
        aimedPower = 0;
        if (power >= MIN_POWER && tank.gunHeat < AIMING_HEAT && scanTime == time) {
            if (ready && tank.gunHeat == 0 && tank.gunTurnRemaining == 0) {
                setFire(power);
                fired = power;
            } else {
                double x = tank.x + tank.velocity * sin(tank.heading), y = tank.y + tank.velocity * cos(tank.heading);
                launch(sketch, x, y, time + 1, power, enemy);
                classify(sketch, enemy);
                heading = sketch.bearing + sketch.escape * (aimFactor(sketch, enemy, aim) + waver * sketch.halfWidth);
                lastAim = aim;
                aimedPower = power;
            }
        }
        setTurnGunRightRadians(relative(heading - tank.gunHeading));
        return fired;
    }

    // ---- env/actions.py

    int action;
    double ahead;

    void choose(int chosen) {
        action = chosen;
        ahead = myMotion(0).direction;
    }

    void carryOut() {
        if (found) sendWave(tacticalOrders());
    }

    double tacticalOrders() {
        int move = action / GUN_CHOICES, gun = action % GUN_CHOICES;
        Motion me = myMotion(0);
        if (move == Move.STOP) {
            orbit(me, ahead, 0, false);
        } else {
            double[] outward = {CLOSING, 0, max(OPENING, FLEEING * min(FLEEING_DISTANCE / me.distance, 1))};
            orbit(me, move < Move.BACK_CLOSING ? ahead : -ahead, outward[move % 3], true);
        }
        double power = gun > 0 ? POWERS[(gun - 1) / AIMS_OFFERED] : 0;
        return shoot(FIRST_RATED_AIM + floorMod(gun - 1, AIMS_OFFERED), power, WAVER * (time % 5 - 2));
    }

    // ---- agent/q_function.py, nets/layers.py and nets/activations.py

    /** A row for each input and then the biases; a row for each output, with its bias last. */
    static final float[][] hiddenWeights = new float[PLACES.length + 1][HIDDEN];
    static final float[][] outputWeights = new float[OUTPUTS][HIDDEN + 1];

    static {
        FloatBuffer weights = ByteBuffer.wrap(Base64.getDecoder().decode(packedWeights())).asFloatBuffer();
        for (float[] row : hiddenWeights) weights.get(row);
        for (float[] row : outputWeights) weights.get(row);
    }

    final double[] values = new double[TERMS.length], hidden = new double[HIDDEN], outputs = new double[OUTPUTS];

    /** Fill `values` with Q(s, a) for every action, and return the best. */
    int evaluate(double[] observation) {
        forward(observation);
        int best = 0;
        for (int each = 0; each < values.length; each++) {
            values[each] = 0;
            for (int term : TERMS[each]) values[each] += outputs[term];
            if (values[each] > values[best]) best = each;
        }
        return best;
    }

    void forward(double[] observation) {
        Arrays.fill(hidden, 0);
        for (int row = 0; row <= PLACES.length; row++) {
            addWeighted(row < PLACES.length ? observation[PLACES[row]] : 1, hiddenWeights[row], hidden);
        }
        if (LAYER_NORM) normalise(hidden);
        activate(HIDDEN_ACTIVATION, hidden);
        for (int output = 0; output < OUTPUTS; output++) outputs[output] = weigh(hidden, outputWeights[output]);
        activate(OUTPUT_ACTIVATION, outputs);
    }

    // The inner loops are methods of their own, which the JVM compiles within the first few calls.
    static void addWeighted(double input, float[] weights, double[] sums) {
        for (int unit = 0; unit < sums.length; unit++) sums[unit] += input * weights[unit];
    }

    static double weigh(double[] units, float[] weights) {
        double total = weights[units.length];
        for (int unit = 0; unit < units.length; unit++) total += units[unit] * weights[unit];
        return total;
    }

    static void activate(int kind, double[] sums) {
        double slope = kind == Activation.RELU ? 0 : kind == Activation.LEAKY_RELU ? LEAK : 1;
        for (int unit = 0; unit < sums.length; unit++) {
            double sum = sums[unit];
            if (kind == Activation.SIGMOID) sums[unit] = 2 / (1 + exp(-sum)) - 1; // a Q-function's is bipolar
            else if (kind == Activation.TANH) sums[unit] = tanh(sum);
            else sums[unit] = sum > 0 ? sum : slope * sum;
        }
    }

    static void normalise(double[] sums) {
        double mean = 0, variance = 0;
        for (double sum : sums) mean += sum / sums.length;
        for (double sum : sums) variance += square(sum - mean) / sums.length;
        double scale = 1 / sqrt(variance + 1e-5);
        for (int unit = 0; unit < sums.length; unit++) sums[unit] = (sums[unit] - mean) * scale;
    }

    /** Big-endian floats in Base64. They are joined at run time, since Java limits a constant to 64 KB. */
    static String packedWeights() {
        return String.join(""${weights});
    }
}
