package tankq;

import java.util.*;
import java.util.function.Supplier;
import robocode.*;

/** A robot that only collects its events. Between ticks the Puppeteer takes them and gives its orders. */
public final class Puppet extends AdvancedRobot implements Supplier<List<Event>> {
    private final List<Event> events = new ArrayList<>();

    @Override public void run() {
        setAdjustGunForRobotTurn(true);
        setAdjustRadarForGunTurn(true);
        while (true) execute();
    }

    @Override public List<Event> get() { return events; }
    @Override public void onScannedRobot(ScannedRobotEvent event) { events.add(event); }
    @Override public void onHitByBullet(HitByBulletEvent event) { events.add(event); }
    @Override public void onHitWall(HitWallEvent event) { events.add(event); }
    @Override public void onHitRobot(HitRobotEvent event) { events.add(event); }
    @Override public void onBulletHit(BulletHitEvent event) { events.add(event); }
    @Override public void onBulletHitBullet(BulletHitBulletEvent event) { events.add(event); }
    @Override public void onBulletMissed(BulletMissedEvent event) { events.add(event); }
}
