/* ${signature}. Exporting to this file again replaces it. */
package ${package};

${imports}

/**
 * ${title}
 *
 * <p>This class only reads the game into a `Tank` and passes on the orders that it finds there. All the rest is in
 * `Kernels`, which was translated from Python. Robocode makes the robot anew for each round, and keeps what is static.
 */
public class ${name} extends robocode.AdvancedRobot {
    /** Ticks without a scan after which an enemy is dead or out of range: the radar has been all round. */
    static final int LOST_TICKS = 30;
    static final ${Seat} seat = ${first_seat};

    static {
        ${warm_up};
        seat.rng.state = robocode.util.Utils.getRandom().nextLong();
    }

    final ${Tank} tank = new ${Tank}();
    String enemy;
    long lastSeen;

    @Override public void run() {
        setColors(${colours});
        setAdjustGunForRobotTurn(true);
        setAdjustRadarForGunTurn(true);
        setAdjustRadarForRobotTurn(true);
        tank.arena.width = getBattleFieldWidth();
        tank.arena.height = getBattleFieldHeight();
        tank.arena.coolingRate = getGunCoolingRate();
        read();
        ${start_tank};
        while (getOthers() > 0) {
            ${before_tick};
            giveOrders();
            execute();
            read();
            tank.outcome = getOthers() == 0 ? 1 : 0;
            ${after_tick};
        }
    }

    @Override public void onDeath(robocode.DeathEvent event) {
        if (tank.outcome != 0) return; // it had won, and a stray bullet found it
        read();
        tank.alive = false;
        tank.outcome = getOthers() == 0 ? 0 : -1;
        ${after_tick};
    }

    void read() {
        tank.time = getTime();
        tank.x = getX();
        tank.y = getY();
        tank.heading = getHeadingRadians();
        tank.gunHeading = getGunHeadingRadians();
        tank.radarHeading = getRadarHeadingRadians();
        tank.velocity = getVelocity();
        tank.energy = getEnergy();
        tank.gunHeat = getGunHeat();
        tank.distanceRemaining = getDistanceRemaining();
        tank.turnRemaining = getTurnRemainingRadians();
        tank.gunTurnRemaining = getGunTurnRemainingRadians();
        tank.radarTurnRemaining = getRadarTurnRemainingRadians();
    }

    void giveOrders() {
        if (!Double.isNaN(tank.orders.ahead)) setAhead(tank.orders.ahead);
        if (!Double.isNaN(tank.orders.turn)) setTurnRightRadians(tank.orders.turn);
        if (!Double.isNaN(tank.orders.turnGun)) setTurnGunRightRadians(tank.orders.turnGun);
        if (!Double.isNaN(tank.orders.turnRadar)) setTurnRadarRightRadians(tank.orders.turnRadar);
        if (!Double.isNaN(tank.orders.maxVelocity)) setMaxVelocity(tank.orders.maxVelocity);
        if (!Double.isNaN(tank.orders.fire)) setFire(tank.orders.fire);
    }

    /** In a melee, the first robot seen is the enemy until it is dead or lost, and the others are ignored. */
    @Override public void onScannedRobot(robocode.ScannedRobotEvent event) {
        if (event.getTime() < getTime() || event.isSentryRobot()) return;
        if (enemy == null || getTime() - lastSeen >= LOST_TICKS) enemy = event.getName();
        if (!event.getName().equals(enemy)) return;
        lastSeen = getTime();
        tank.scanned = true;
        tank.scan.bearing = event.getBearingRadians();
        tank.scan.distance = event.getDistance();
        tank.scan.heading = event.getHeadingRadians();
        tank.scan.velocity = event.getVelocity();
        tank.scan.energy = event.getEnergy();
    }

    @Override public void onRobotDeath(robocode.RobotDeathEvent event) {
        if (event.getName().equals(enemy)) enemy = null;
    }

    @Override public void onHitWall(robocode.HitWallEvent event) {
        note(${HIT_WALL}, null, null).bearing = event.getBearingRadians();
    }

    @Override public void onHitRobot(robocode.HitRobotEvent event) {
        ${TankEvent} noted = note(${HIT_ROBOT}, event.getName(), null);
        noted.bearing = event.getBearingRadians();
        noted.energy = event.getEnergy();
        noted.myFault = event.isMyFault();
    }

    @Override public void onBulletMissed(robocode.BulletMissedEvent event) {
        note(${BULLET_MISSED}, null, event.getBullet());
    }

    @Override public void onBulletHit(robocode.BulletHitEvent event) {
        note(${BULLET_HIT}, event.getName(), event.getBullet()).energy = event.getEnergy();
    }

    @Override public void onHitByBullet(robocode.HitByBulletEvent event) {
        ${TankEvent} noted = note(${HIT_BY_BULLET}, event.getName(), event.getBullet());
        noted.bearing = event.getBearingRadians();
        noted.heading = event.getHeadingRadians();
        noted.enemyPower = event.getPower();
    }

    @Override public void onBulletHitBullet(robocode.BulletHitBulletEvent event) {
        ${TankEvent} noted = note(${BULLET_HIT_BULLET}, event.getHitBullet().getName(), event.getBullet());
        noted.heading = event.getHitBullet().getHeadingRadians();
        noted.enemyPower = event.getHitBullet().getPower();
    }

    /** The tank's next event, or one to throw away if it is about a third robot or there is no room. */
    ${TankEvent} note(long kind, String other, robocode.Bullet bullet) {
        boolean wanted = other == null || other.equals(enemy) || getOthers() <= 1;
        if (!wanted || tank.eventCount == tank.events.length) return new ${TankEvent}();
        ${TankEvent} noted = tank.events[(int) tank.eventCount++];
        noted.kind = kind;
        if (bullet != null) {
            noted.power = bullet.getPower();
            noted.x = bullet.getX();
            noted.y = bullet.getY();
        }
        return noted;
    }

    static final class Kernels {
${kernels}
    }
}
