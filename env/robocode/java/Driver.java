import java.io.File;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.*;
import robocode.control.*;

/** Headless Robocode in a throw-away home. It plays a battle for each request of driver.py. */
public final class Driver {
    private static final long INACTIVITY_TICKS = 450; // Robocode's default

    private final RobocodeEngine engine;
    private final Map<String, RobotSpecification> known = new HashMap<>();
    private final long allowance = Stopwatch.ordinaryAllowance();

    private Driver(Path home) {
        RobocodeEngine.setLogMessagesEnabled(false);
        engine = new RobocodeEngine(home.toFile());
    }

    public static void main(String[] arguments) throws InterruptedException {
        Path home = Paths.get(arguments[0]);
        Pipe pipe = new Pipe(home);
        System.setOut(System.err);
        Thread.UncaughtExceptionHandler giveUp = (thread, failure) -> pipe.quit("failed", failure);
        Thread.currentThread().setUncaughtExceptionHandler(giveUp);
        Driver driver = new Driver(home);
        while (true) {
            Scanner request = new Scanner(pipe.receive()).useLocale(Locale.ROOT);
            int puppetSeat = request.nextInt();
            Puppeteer puppeteer = puppetSeat < 0 ? null : new Puppeteer(pipe, puppetSeat);
            Thread battle = new Thread(() -> driver.play(request, pipe, puppeteer));
            battle.setUncaughtExceptionHandler(giveUp);
            battle.start();
            // One thread or the other is always reading, and so sees at once when tankq has gone.
            if (puppeteer != null) battle.join();
        }
    }

    /** The rest of a request is width, height, gun cooling rate, rounds and seed, then the jar and class of each robot. */
    private void play(Scanner request, Pipe pipe, Puppeteer puppeteer) {
        BattlefieldSpecification field = new BattlefieldSpecification(request.nextInt(), request.nextInt());
        double coolingRate = request.nextDouble();
        int rounds = request.nextInt();
        long seed = request.nextLong();
        List<RobotSpecification> robots = new ArrayList<>();
        while (request.hasNext()) {
            RobotSpecification robot = find(request.next() + " " + request.next());
            if (robot == null) pipe.quit("broken", robots.size(), "is not a robot that Robocode can load");
            robots.add(robot);
        }
        Referee referee = new Referee(pipe, puppeteer, seed, allowance);
        engine.addBattleListener(referee);
        RobotSpecification[] entrants = robots.toArray(new RobotSpecification[0]);
        engine.runBattle(new BattleSpecification(rounds, INACTIVITY_TICKS, coolingRate, field, entrants), true);
        Object[] results = referee.awaitEnd();
        engine.removeBattleListener(referee);
        pipe.send(results);
    }

    /** By jar as well as by class, since two jars may hold robots of one name. */
    private RobotSpecification find(String jarAndClass) {
        if (!known.containsKey(jarAndClass)) {
            for (RobotSpecification robot : engine.getLocalRepository()) {
                File jar = robot.getJarFile();
                known.put(jar.getName().replace("!", "") + " " + robot.getClassName(), robot);
            }
        }
        return known.get(jarAndClass);
    }
}
