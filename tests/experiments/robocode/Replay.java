import java.io.*;
import java.lang.reflect.*;
import java.util.*;
import robocode.*;
import robocode.robotinterfaces.peer.IAdvancedRobotPeer;

/**
 * Stands in for Robocode: plays recorded rounds to exported robots, and prints what they do at each tick.
 *
 * <p>A round is a line with the robot's class, and then a line for each tick: a getter's name or an event's, with
 * its numbers, then a semicolon, and so on.
 */
public class Replay implements InvocationHandler {
    static final BufferedReader LINES = new BufferedReader(new InputStreamReader(System.in));
    final Map<String, Double> state = new HashMap<>();
    final AdvancedRobot robot;
    final Object seat;
    StringJoiner said = new StringJoiner(", ", "{", "}");

    static class Death extends RuntimeException {}

    public static void main(String[] arguments) throws Exception {
        for (String name; (name = LINES.readLine()) != null; ) {
            try {
                new Replay(name).robot.run();
            } catch (Death end) {
                continue;
            }
        }
    }

    Replay(String name) throws Exception {
        robot = (AdvancedRobot) Class.forName(name).getConstructor().newInstance();
        seat = field(robot, "seat").get(null);
        Class<?>[] peer = {IAdvancedRobotPeer.class};
        robot.setPeer((IAdvancedRobotPeer) Proxy.newProxyInstance(peer[0].getClassLoader(), peer, this));
        receive(LINES.readLine());
    }

    static Field field(Object owner, String name) throws Exception {
        Field field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    static Object part(Object owner, String name) throws Exception { return field(owner, name).get(owner); }

    @Override public Object invoke(Object proxy, Method method, Object[] arguments) throws Exception {
        String name = method.getName();
        if (name.equals("execute")) {
            said.add("\"observation\": " + Show.json(part(seat, "observation")));
            Object policy = part(seat, "policy");
            if (!(policy instanceof Long)) said.add("\"values\": " + Show.json(part(policy, "values")));
            System.out.println(said);
            said = new StringJoiner(", ", "{", "}");
            receive(LINES.readLine());
        } else if (name.startsWith("set") && arguments[0] instanceof Double) {
            said.add("\"" + name + "\": " + arguments[0]);
            if (name.equals("setFire")) { // as in Robocode, the shot shows at once
                state.put("getEnergy", state.get("getEnergy") - (double) arguments[0]);
                state.put("getGunHeat", Rules.getGunHeat((double) arguments[0]));
            }
        } else if (method.getReturnType() == long.class) {
            return state.get(name).longValue();
        } else if (method.getReturnType() == int.class) {
            return state.get(name).intValue();
        }
        return state.get(name);
    }

    /** An event's numbers are the fields of a `TankEvent` after its kind, or those of a `Scan`. */
    void receive(String tick) throws Exception {
        for (String part : tick.split(";")) {
            String[] words = part.split(" ");
            double[] n = Arrays.copyOf(Arrays.stream(words).skip(1).mapToDouble(Double::parseDouble).toArray(), 8);
            Bullet own = new Bullet(0, n[6], n[7], n[1], "bot", "enemy", false, 1);
            Bullet other = new Bullet(n[4], n[6], n[7], n[5], "enemy", "bot", false, 2);
            switch (words[0]) {
                case "SCAN":
                    ScannedRobotEvent scan = new ScannedRobotEvent("enemy", n[4], n[0], n[1], n[2], n[3], false);
                    scan.setTime(robot.getTime());
                    robot.onScannedRobot(scan);
                    break;
                case "BULLET_HIT": robot.onBulletHit(new BulletHitEvent("enemy", n[2], own)); break;
                case "HIT_BY_BULLET": robot.onHitByBullet(new HitByBulletEvent(n[0], other)); break;
                case "BULLET_HIT_BULLET": robot.onBulletHitBullet(new BulletHitBulletEvent(own, other)); break;
                case "HIT_ROBOT": robot.onHitRobot(new HitRobotEvent("enemy", n[0], n[2], n[3] != 0)); break;
                case "HIT_WALL": robot.onHitWall(new HitWallEvent(n[0])); break;
                case "BULLET_MISSED": robot.onBulletMissed(new BulletMissedEvent(own)); break;
                case "RNG":
                    Object rng = part(seat, "rng");
                    field(rng, "state").setLong(rng, Long.parseUnsignedLong(words[1]));
                    break;
                case "DEATH":
                    robot.onDeath(new DeathEvent());
                    throw new Death();
                default: state.put(words[0], n[0]);
            }
        }
    }
}
