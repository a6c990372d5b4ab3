import java.io.*;
import java.util.Scanner;
import robocode.control.*;
import robocode.control.events.*;
import robocode.control.snapshot.IRobotSnapshot;

/**
 * Times headless Robocode for robocode_peer.py. The arguments are a home and two robots. For each number that
 * it reads it plays that many rounds, and writes the ticks in which both robots lived and the CPU seconds used.
 */
public final class Ticks extends BattleAdaptor {
    private volatile long liveTicks;

    public static void main(String[] arguments) {
        // Robocode replaces the standard streams, so these go round them.
        Scanner requests = new Scanner(new FileInputStream(FileDescriptor.in));
        PrintStream replies = new PrintStream(new FileOutputStream(FileDescriptor.out), true);
        System.setOut(System.err);
        try {
            RobocodeEngine engine = new RobocodeEngine(new File(arguments[0]));
            RobotSpecification[] robots = engine.getLocalRepository(arguments[1] + "," + arguments[2]);
            Ticks counter = new Ticks();
            engine.addBattleListener(counter);
            while (requests.hasNextInt()) {
                BattleSpecification battle =
                        new BattleSpecification(requests.nextInt(), new BattlefieldSpecification(800, 600), robots);
                counter.liveTicks = 0;
                double started = cpuSeconds();
                engine.runBattle(battle, true);
                replies.println(counter.liveTicks + " " + (cpuSeconds() - started));
            }
        } catch (Throwable failure) {
            replies.println(failure);
        } finally {
            Runtime.getRuntime().halt(0);
        }
    }

    private static double cpuSeconds() {
        Object system = java.lang.management.ManagementFactory.getOperatingSystemMXBean();
        return ((com.sun.management.OperatingSystemMXBean) system).getProcessCpuTime() / 1e9;
    }

    @Override public void onTurnEnded(TurnEndedEvent event) {
        IRobotSnapshot[] robots = event.getTurnSnapshot().getRobots();
        if (robots[0].getState().isAlive() && robots[1].getState().isAlive()) liveTicks++;
    }
}
