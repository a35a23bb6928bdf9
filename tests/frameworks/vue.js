import ElementPlus from "element-plus";
import "element-plus/dist/index.css";
import { createApp } from "vue";

const Booking = {
  data: () => ({
    form: { name: "", room: "", city: null, arrival: null, breakfast: false, newsletter: false, note: "" },
    reviewing: false,
    result: "nothing yet",
    // Fixed, so that today's date does not change the calendar.
    month: new Date(2027, 2, 1),
  }),
  methods: {
    async submit() {
      const body = JSON.stringify(this.form);
      await fetch("/submit", { method: "POST", headers: { "Content-Type": "application/json" }, body });
      this.reviewing = false;
      this.result = "booked";
    },
  },
  template: `
    <h1>Booking</h1>
    <p id="result" role="status">{{ result }}</p>
    <el-form label-width="100px" style="width: 420px">
      <el-form-item label="Name"><el-input v-model="form.name" /></el-form-item>
      <el-form-item label="Room">
        <el-select v-model="form.room">
          <el-option label="Single" value="single" />
          <el-option label="Double" value="double" />
          <el-option label="Suite" value="suite" />
        </el-select>
      </el-form-item>
      <el-form-item label="City">
        <el-select v-model="form.city" filterable>
          <el-option v-for="city in ['Lima', 'Lisbon', 'Lyon', 'Oslo']" :key="city" :value="city" />
        </el-select>
      </el-form-item>
      <el-form-item label="Arrival">
        <el-date-picker v-model="form.arrival" value-format="YYYY-MM-DD" :default-value="month" />
      </el-form-item>
      <el-form-item><el-checkbox v-model="form.breakfast">Breakfast</el-checkbox></el-form-item>
      <el-form-item label="Newsletter"><el-switch v-model="form.newsletter" /></el-form-item>
      <el-button type="primary" @click="reviewing = true">Review</el-button>
    </el-form>
    <el-dialog v-model="reviewing" title="Review booking">
      <el-form-item label="Note"><el-input v-model="form.note" /></el-form-item>
      <template #footer>
        <el-button @click="reviewing = false">Cancel</el-button>
        <el-button type="primary" @click="submit">Confirm</el-button>
      </template>
    </el-dialog>`,
};

createApp(Booking).use(ElementPlus).mount("#app");
