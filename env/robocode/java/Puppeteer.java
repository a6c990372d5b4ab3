import java.nio.*;
import java.util.*;
import java.util.function.Supplier;
import robocode.*;
import robocode.control.snapshot.*;

/**
 * Lets tankq follow a battle tick by tick and drive a puppet in it. frames.py has the layout of what passes.
 *
 * <p>It works on the battle's own thread while the robots sleep, so the sandbox is not opened for any of them.
 */
final class Puppeteer {
    private static final int ORDERS = 7, PLAY = 0, END_BATTLE = 2;
    private static final int SCAN = 10, HIT_BY_BULLET = 20, HIT_WALL = 30, HIT_ROBOT = 40;
    private static final int BULLET_HIT = 50, BULLET_HIT_BULLET = 55, BULLET_MISSED = 60;

    private final Pipe pipe;
    private final int seat; // the puppet's, or none of the robots' if tankq only watches
    private final ByteBuffer frame = ByteBuffer.allocate(1 << 16).order(ByteOrder.nativeOrder());
    private final ByteBuffer orders = ByteBuffer.allocate(ORDERS * Double.BYTES).order(ByteOrder.nativeOrder());
    private List<Peer> peers;
    private AdvancedRobot puppet;
    private boolean following;

    Puppeteer(Pipe pipe, int seat) {
        this.pipe = pipe;
        this.seat = seat;
    }

    void startRound(List<Peer> peers, ITurnSnapshot start) {
        this.peers = peers;
        puppet = seat < peers.size() ? peers.get(seat).robot() : null;
        following = true;
        exchange(start, false, false);
    }

    /** Sends the tick just ended, and unless that ends the round, waits for what to do in the next. */
    void exchange(ITurnSnapshot turn, boolean decided, boolean crashed) {
        if (!following) return;
        write(turn, crashed);
        pipe.sendFrame(frame.array(), frame.position());
        following = !decided && !crashed;
        if (following) {
            pipe.receive(orders.array());
            following = order(0) == PLAY;
            if (order(0) == END_BATTLE) Peer.battleManager().stop(false);
        }
        if (following && puppet != null) obey();
        if (!following && !decided) peers.get(seat % peers.size()).kill();
    }

    private double order(int place) {
        return orders.getDouble(place * Double.BYTES);
    }

    private void obey() {
        if (!Double.isNaN(order(1))) puppet.setAhead(order(1));
        if (!Double.isNaN(order(2))) puppet.setTurnRightRadians(order(2));
        if (!Double.isNaN(order(3))) puppet.setTurnGunRightRadians(order(3));
        if (!Double.isNaN(order(4))) puppet.setTurnRadarRightRadians(order(4));
        if (!Double.isNaN(order(5))) puppet.setMaxVelocity(Math.min(Math.abs(order(5)), Rules.MAX_VELOCITY));
        if (!Double.isNaN(order(6))) puppet.setFire(order(6));
        peers.get(seat).submitOrders();
    }

    private void write(ITurnSnapshot turn, boolean crashed) {
        ((Buffer) frame).clear();
        put(turn.getTurn(), crashed ? 1 : 0);
        for (IRobotSnapshot robot : turn.getRobots()) {
            IScoreSnapshot score = robot.getScoreSnapshot();
            boolean alive = robot.getState().isAlive(), driven = alive && robot.getRobotIndex() == seat;
            put(robot.getX(), robot.getY(), robot.getBodyHeading(), robot.getGunHeading(), robot.getRadarHeading());
            put(robot.getVelocity(), robot.getEnergy(), robot.getGunHeat(), alive ? 1 : 0);
            put(score.getCurrentBulletDamageScore(), score.getCurrentBulletKillBonus());
            put(score.getCurrentRammingDamageScore(), score.getCurrentRammingKillBonus());
            if (driven) writeReadings();
            else writeHits(turn, robot);
            put(0); // no more events
        }
        for (IBulletSnapshot bullet : turn.getBullets()) {
            if (!bullet.getState().isActive()) continue;
            put(bullet.getOwnerIndex(), bullet.getBulletId(), bullet.getX(), bullet.getY(), bullet.getHeading(), bullet.getPower());
        }
    }

    @SuppressWarnings("unchecked")
    private void writeReadings() {
        put(puppet.getDistanceRemaining(), puppet.getTurnRemainingRadians());
        put(puppet.getGunTurnRemainingRadians(), puppet.getRadarTurnRemainingRadians());
        List<Event> events = ((Supplier<List<Event>>) puppet).get();
        events.forEach(this::writeEvent);
        events.clear();
    }

    /** Kind, bearing, energy and fault, then the power and place of a bullet, and an enemy bullet's heading and power. */
    private void writeEvent(Event event) {
        if (event instanceof ScannedRobotEvent) {
            put(SCAN, 0, 0, 0, 0, 0, 0, 0, 0);
        } else if (event instanceof HitWallEvent) {
            put(HIT_WALL, ((HitWallEvent) event).getBearingRadians(), 0, 0, 0, 0, 0, 0, 0);
        } else if (event instanceof HitRobotEvent) {
            HitRobotEvent ram = (HitRobotEvent) event;
            put(HIT_ROBOT, ram.getBearingRadians(), ram.getEnergy(), ram.isMyFault() ? 1 : 0, 0, 0, 0, 0, 0);
        } else if (event instanceof HitByBulletEvent) {
            HitByBulletEvent hit = (HitByBulletEvent) event;
            writeBullets(HIT_BY_BULLET, hit.getBearingRadians(), 0, hit.getBullet(), hit.getBullet());
        } else if (event instanceof BulletHitEvent) {
            BulletHitEvent hit = (BulletHitEvent) event;
            writeBullets(BULLET_HIT, 0, hit.getEnergy(), hit.getBullet(), null);
        } else if (event instanceof BulletHitBulletEvent) {
            BulletHitBulletEvent meeting = (BulletHitBulletEvent) event;
            writeBullets(BULLET_HIT_BULLET, 0, 0, meeting.getBullet(), meeting.getHitBullet());
        } else {
            writeBullets(BULLET_MISSED, 0, 0, ((BulletMissedEvent) event).getBullet(), null);
        }
    }

    private void writeBullets(int kind, double bearing, double energy, Bullet bullet, Bullet enemys) {
        put(kind, bearing, energy, 0, bullet.getPower(), bullet.getX(), bullet.getY());
        put(enemys == null ? 0 : enemys.getHeadingRadians(), enemys == null ? 0 : enemys.getPower());
    }

    /** Of a robot that is not driven, or has just died, only the hits on it can be seen. */
    private void writeHits(ITurnSnapshot turn, IRobotSnapshot robot) {
        put(0, 0, 0, 0);
        for (IBulletSnapshot hit : turn.getBullets()) {
            if (hit.getState() != BulletState.HIT_VICTIM || hit.getFrame() > 0) continue;
            if (hit.getVictimIndex() != robot.getRobotIndex()) continue;
            double bearing = robocode.util.Utils.normalRelativeAngle(hit.getHeading() + Math.PI - robot.getBodyHeading());
            put(HIT_BY_BULLET, bearing, 0, 0, hit.getPower(), hit.getX(), hit.getY(), hit.getHeading(), hit.getPower());
        }
    }

    private void put(double... values) {
        for (double value : values) frame.putDouble(value);
    }
}
