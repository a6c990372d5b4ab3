import java.io.*;
import java.lang.reflect.*;
import java.util.*;
import robocode.*;
import robocode.robotinterfaces.peer.IAdvancedRobotPeer;

/**
 * Stands in for Robocode: plays recorded rounds to the exported robot `Bot`, and prints what it does at each tick.
 *
 * <p>A line of input is a tick: a getter's name or an event's, with its numbers, then a semicolon, and so on.
 */
public class Replay extends Bot implements InvocationHandler {
    static final BufferedReader TICKS = new BufferedReader(new InputStreamReader(System.in));
    final Map<String, Double> state = new HashMap<>();
    StringJoiner said = new StringJoiner(", ", "{", "}");

    public static void main(String[] arguments) throws IOException {
        for (String start; (start = TICKS.readLine()) != null; ) {
            Replay robot = new Replay();
            Class<?>[] peer = {IAdvancedRobotPeer.class};
            robot.setPeer((IAdvancedRobotPeer) Proxy.newProxyInstance(peer[0].getClassLoader(), peer, robot));
            robot.receive(start);
            robot.run();
        }
    }

    /** The recorded action is carried out, so that one difference does not hide behind its consequences. */
    @Override int decide() {
        said.add("\"action\": " + super.decide()).add("\"values\": " + Arrays.toString(values));
        return state.get("action").intValue();
    }

    @Override void giveOrders() {
        said.add("\"observation\": " + Arrays.toString(observe()));
        super.giveOrders();
    }

    @Override public Object invoke(Object proxy, Method method, Object[] arguments) throws IOException {
        String name = method.getName();
        if (name.equals("execute")) {
            System.out.println(said);
            said = new StringJoiner(", ", "{", "}");
            receive(TICKS.readLine());
        } else if (name.startsWith("set")) {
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

    void receive(String tick) {
        for (String part : tick.split(";")) {
            String[] words = part.split(" ");
            double[] n = Arrays.stream(words).skip(1).mapToDouble(Double::parseDouble).toArray();
            Bullet own = n.length < 5 ? null : new Bullet(0, n[0], n[1], n[2], "bot", "enemy", false, 1);
            Bullet other = n.length < 5 ? null : new Bullet(n[4], n[0], n[1], n[3], "enemy", "bot", false, 2);
            switch (words[0]) {
                case "SCAN":
                    ScannedRobotEvent scan = new ScannedRobotEvent("enemy", n[4], n[0], n[1], n[2], n[3], false);
                    scan.setTime(getTime());
                    onScannedRobot(scan);
                    break;
                case "BULLET_HIT": onBulletHit(new BulletHitEvent("enemy", 0, own)); break;
                case "HIT_BY_BULLET": onHitByBullet(new HitByBulletEvent(0, other)); break;
                case "BULLET_HIT_BULLET": onBulletHitBullet(new BulletHitBulletEvent(own, other)); break;
                case "HIT_ROBOT": onHitRobot(new HitRobotEvent("enemy", 0, 0, false)); break;
                case "HIT_WALL": onHitWall(new HitWallEvent(0)); break;
                case "BULLET_MISSED": onBulletMissed(new BulletMissedEvent(own)); break;
                default: state.put(words[0], n[0]);
            }
        }
    }
}
