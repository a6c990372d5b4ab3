import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import robocode.control.*;
import robocode.control.events.*;
import robocode.control.snapshot.*;

/**
 * Headless Robocode in a throw-away home, serving arena.py. Messages are lines of tab-separated fields.
 *
 * <p>It lists the robots, then plays a battle for each request (width, height, rounds, seed, robots) and
 * reports it from the first robot's side.
 */
public final class Arena extends BattleAdaptor {
    // Robocode replaces the standard streams, so these go round them.
    private static final InputStream REQUESTS = new FileInputStream(FileDescriptor.in);
    private static final PrintWriter REPLIES = new PrintWriter(
            new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), StandardCharsets.UTF_8), true);

    private static volatile Thread battleThread;
    private boolean decided;

    public static void main(String[] arguments) {
        Path home = Paths.get(arguments[0]);
        BlockingQueue<String> requests = new LinkedBlockingQueue<>();
        new Thread(() -> listen(requests, home)).start();
        System.setOut(System.err);
        try {
            serve(requests, home);
        } catch (Throwable failure) {
            reply("failed", failure);
        }
    }

    /** The input ends when tankq does, however it was stopped. Nothing is left behind then. */
    private static void listen(BlockingQueue<String> requests, Path home) {
        try {
            new BufferedReader(new InputStreamReader(REQUESTS, StandardCharsets.UTF_8)).lines().forEach(requests::add);
            Files.walk(home).sorted(Comparator.reverseOrder()).forEach(path -> path.toFile().delete());
        } catch (IOException failure) {
            failure.printStackTrace();
        } finally {
            Runtime.getRuntime().halt(0);
        }
    }

    private static void serve(BlockingQueue<String> requests, Path home) throws InterruptedException {
        RobocodeEngine.setLogMessagesEnabled(false);
        RobocodeEngine engine = new RobocodeEngine(home.toFile());
        engine.addBattleListener(new Arena());
        RobotSpecification[] known = engine.getLocalRepository();
        for (RobotSpecification robot : known) {
            reply("robot", robot.getClassName(), robot.getVersion() == null ? "" : robot.getVersion());
        }
        reply("ready");
        while (true) {
            Scanner request = new Scanner(requests.take());
            BattlefieldSpecification field = new BattlefieldSpecification(request.nextInt(), request.nextInt());
            int rounds = request.nextInt();
            RandomFactory.setRandom(new Random(request.nextLong()));
            List<RobotSpecification> robots = new ArrayList<>();
            while (request.hasNextInt()) robots.add(known[request.nextInt()]);
            engine.runBattle(new BattleSpecification(rounds, field, robots.toArray(new RobotSpecification[0])), true);
            // That returns before the battle's thread has closed the robots' jars, which the next battle may be reading.
            if (battleThread != null) battleThread.join();
            reply("finished");
        }
    }

    private static void reply(Object... fields) {
        StringJoiner line = new StringJoiner("\t");
        for (Object field : fields) line.add(String.valueOf(field).replaceAll("\\s", " "));
        REPLIES.println(line);
    }

    @Override public void onBattleStarted(BattleStartedEvent event) {
        battleThread = Thread.currentThread();
        reply("started");
    }

    @Override public void onRoundStarted(RoundStartedEvent event) {
        decided = false;
    }

    /** A round counts as it stands in the tick that decides it, as in the simulator. */
    @Override public void onTurnEnded(TurnEndedEvent event) {
        IRobotSnapshot[] robots = event.getTurnSnapshot().getRobots();
        boolean alive = robots[0].getState().isAlive(), enemyAlive = false;
        double enemyScore = 0;
        for (int index = 0; index < robots.length; index++) {
            report(index, robots[index].getOutputStreamSnapshot());
            if (index > 0) {
                enemyAlive |= robots[index].getState().isAlive();
                enemyScore += robots[index].getScoreSnapshot().getCurrentScore();
            }
        }
        if (!decided && !(alive && enemyAlive)) {
            decided = true;
            double score = robots[0].getScoreSnapshot().getCurrentScore();
            reply("round", Boolean.compare(alive, enemyAlive), score, enemyScore);
        }
    }

    /** Robocode tells of skipped turns and of crashes only on a robot's console. */
    private static void report(int index, String console) {
        if (console == null || console.isEmpty()) return;
        for (String line : console.split("\n")) {
            if (line.matches("SYSTEM: .* skipped turn.*\\s*")) {
                reply("skipped", index);
            } else if (line.matches("(?s).*(\\.\\w*(Exception|Error)\\b|SYSTEM: .*(disabled|No score|not load)).*")) {
                reply("trouble", index, line.trim());
            }
        }
    }
}
