import java.lang.reflect.Field;
import java.util.*;
import java.util.concurrent.atomic.AtomicBoolean;
import net.sf.robocode.battle.IBattleManagerBase;
import net.sf.robocode.core.ContainerBase;

/** The engine's own record of a robot. All that tankq needs beyond Robocode's public API is here. */
final class Peer {
    private final Object peer;
    private final AtomicBoolean asleep;

    private Peer(Object peer) {
        this.peer = peer;
        asleep = get(peer, "isSleeping");
    }

    /** Those of the battle in progress. */
    static List<Peer> all() {
        Object battle = get(ContainerBase.getComponent(IBattleManagerBase.class), "battle");
        List<Peer> peers = new ArrayList<>();
        for (Object peer : Peer.<List<?>>get(battle, "robots")) peers.add(new Peer(peer));
        return peers;
    }

    /** Whether it has given its orders, and waits for the next tick. */
    boolean isAsleep() {
        return asleep.get();
    }

    /** Whether the engine has taken its energy for a crash or a broken rule. */
    boolean isDisabled() {
        return get(peer, "isEnergyDrained");
    }

    /** This round's thread, or null between rounds. */
    Thread thread() {
        Object threads = get(get(peer, "robotProxy"), "robotThreadManager");
        return threads == null ? null : get(threads, "runThread");
    }

    @SuppressWarnings("unchecked")
    private static <T> T get(Object owner, String name) {
        try {
            return owner == null ? null : (T) field(owner.getClass(), name).get(owner);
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
