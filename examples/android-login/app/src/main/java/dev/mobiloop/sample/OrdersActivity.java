package dev.mobiloop.sample;

import android.app.Activity;
import android.app.AlertDialog;
import android.os.Bundle;
import android.view.View;
import android.view.ViewGroup;
import android.widget.ArrayAdapter;
import android.widget.ListView;
import android.widget.Toast;

public class OrdersActivity extends Activity {
  private static final int ORDERS = 40;

  @Override
  protected void onCreate(Bundle state) {
    super.onCreate(state);
    setContentView(R.layout.activity_orders);
    Orders orders = new Orders();
    for (int number = 1; number <= ORDERS; number++) {
      orders.add(getString(R.string.order, number));
    }
    ListView list = findViewById(R.id.orders);
    list.setAdapter(orders);
  }

  private class Orders extends ArrayAdapter<String> {
    Orders() {
      super(OrdersActivity.this, R.layout.row_order, R.id.name);
    }

    @Override
    public View getView(int position, View recycled, ViewGroup parent) {
      View row = super.getView(position, recycled, parent);
      String order = getItem(position);
      row.setOnClickListener(view -> track(order));
      row.findViewById(R.id.delete).setOnClickListener(view -> confirmDelete(order));
      return row;
    }

    private void track(String order) {
      Toast.makeText(getContext(), getString(R.string.on_its_way, order), Toast.LENGTH_SHORT).show();
    }

    private void confirmDelete(String order) {
      new AlertDialog.Builder(getContext())
          .setTitle(getString(R.string.delete_question, order))
          .setNegativeButton(R.string.cancel, null)
          .setPositiveButton(R.string.delete, (dialog, button) -> remove(order))
          .show();
    }
  }
}
