package io.lagdrill.journal.format;

import static io.lagdrill.journal.format.Conversions.mapValues;

import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.engine.GroupSettings;
import io.lagdrill.engine.OperatorOverrides;
import io.lagdrill.engine.protocol.GroupOrder;
import io.lagdrill.engine.protocol.LoadOrder;
import io.lagdrill.engine.protocol.Order;
import java.util.LinkedHashMap;
import java.util.Map;

/** Converts the engine's order to and from its stored form. */
final class OrderMapper {
  private static final EnumWords<ConsumerActivity> ACTIVITIES =
      new EnumWords<>(
          "consumer activity",
          ConsumerActivity.values(),
          activity ->
              switch (activity) {
                case RUNNING -> "RUNNING";
                case PAUSED -> "PAUSED";
                case STOPPED -> "STOPPED";
              });

  private OrderMapper() {}

  static StoredOrder toStored(Order order) {
    LoadOrder load = order.load();
    return new StoredOrder(
        new StoredOrder.Load(load.perSecond(), load.shares(), load.limit()),
        mapValues(
            order.groups(),
            group -> new StoredOrder.Group(ACTIVITIES.word(group.activity()), group.cap())));
  }

  /**
   * Rebuilds an order. Each group's consumer count and sink come from the overrides, as they do in
   * the engine. The quota is 0, because a resume calculates a new one.
   */
  static Order fromStored(StoredOrder order, OperatorOverrides overrides) {
    Map<String, GroupOrder> groups = new LinkedHashMap<>();
    order
        .groups()
        .forEach((name, group) -> groups.put(name, fromStored(group, overrides.group(name))));
    StoredOrder.Load load = order.load();
    return new Order(new LoadOrder(load.perSecond(), 0, load.shares(), load.limit()), groups);
  }

  private static GroupOrder fromStored(StoredOrder.Group group, GroupSettings settings) {
    return new GroupOrder(
        ACTIVITIES.constant(group.activity()),
        group.cap(),
        settings.consumers(),
        settings.sink(),
        GroupOrder.ConsumerFaults.NONE);
  }
}
