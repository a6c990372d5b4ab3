import java.lang.reflect.Field;
import java.util.*;
import java.util.concurrent.atomic.*;
import net.sf.robocode.battle.IBattleManagerBase;
import net.sf.robocode.core.ContainerBase;

/** The engine's own record of a robot. All that tankq needs beyond Robocode's public API is here. */
final class Peer {
    private final Object peer, proxy;
    private final Field givenOrders, takenOrders, finished;
    private final AtomicBoolean asleep;

    private Peer(Object peer) {
        this.peer = peer;
        proxy = get(peer, "robotProxy");
        asleep = get(peer, "isSleeping");
        finished = field(peer.getClass(), "isExecFinishedAndDisabled");
        takenOrders = field(peer.getClass(), "commands");
        givenOrders = field(proxy.getClass(), "commands");
    }

    static IBattleManagerBase battleManager() {
        return ContainerBase.getComponent(IBattleManagerBase.class);
    }

    /** The robots of the battle in progress. */
    static List<Peer> all() {
        Object battle = get(battleManager(), "battle");
        List<Peer> peers = new ArrayList<>();
        for (Object peer : Peer.<List<?>>get(battle, "robots")) peers.add(new Peer(peer));
        return peers;
    }

    /** Whether it has given its orders, and waits for the next tick. */
    boolean isAsleep() {
        return asleep.get();
    }

    /** Whether it is still working on this tick. */
    boolean isBusy() {
        return !isAsleep() && !Peer.<Boolean>read(finished, peer) && thread().isAlive();
    }

    /** Whether the engine has taken its energy for a crash or a broken rule. */
    boolean isDisabled() {
        return get(peer, "isEnergyDrained");
    }

    /** This round's thread, or null between rounds. */
    Thread thread() {
        Object threads = get(proxy, "robotThreadManager");
        return threads == null ? null : get(threads, "runThread");
    }

    /** This round's instance of the robot's class. */
    <T> T robot() {
        return get(proxy, "robot");
    }

    /** Hands the engine the orders that were set on the robot while it slept. */
    void submitOrders() {
        Peer.<AtomicReference<Object>>read(takenOrders, peer).set(read(givenOrders, proxy));
    }

    void kill() {
        try {
            peer.getClass().getMethod("kill").invoke(peer);
        } catch (ReflectiveOperationException refused) {
            throw new IllegalStateException(refused);
        }
    }

    private static <T> T get(Object owner, String name) {
        return read(field(owner.getClass(), name), owner);
    }

    @SuppressWarnings("unchecked")
    private static <T> T read(Field field, Object owner) {
        try {
            return (T) field.get(owner);
        } catch (IllegalAccessException refused) {
            throw new IllegalStateException(refused);
        }
    }

    private static Field field(Class<?> type, String name) {
        if (type == null) throw new IllegalStateException("this version of Robocode has no field " + name);
        try {
            Field field = type.getDeclaredField(name);
            field.setAccessible(true);
            return field;
        } catch (NoSuchFieldException inherited) {
            return field(type.getSuperclass(), name);
        }
    }
}
