import {
  Autocomplete,
  Button,
  Checkbox,
  Dialog,
  DialogActions,
  DialogContent,
  DialogTitle,
  FormControlLabel,
  MenuItem,
  Stack,
  Switch,
  TextField,
} from "@mui/material";
import { DatePicker, LocalizationProvider } from "@mui/x-date-pickers";
import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";
import dayjs from "dayjs";
import { useState } from "react";
import { createRoot } from "react-dom/client";

const inFours = (text) => text.replace(/\D/g, "").slice(0, 16).replace(/(\d{4})(?=\d)/g, "$1 ");

function Booking() {
  const [form, setForm] = useState({
    name: "",
    card: "",
    room: "",
    city: null,
    arrival: null,
    breakfast: false,
    newsletter: false,
    note: "",
  });
  const [reviewing, setReviewing] = useState(false);
  const [result, setResult] = useState("nothing yet");

  const set = (key, value) => setForm((old) => ({ ...old, [key]: value }));
  const text = (key, format = String) => ({
    value: form[key],
    onChange: (event) => set(key, format(event.target.value)),
  });
  const toggle = (key) => ({ checked: form[key], onChange: (_, checked) => set(key, checked) });

  async function submit() {
    const body = JSON.stringify({ ...form, arrival: form.arrival?.format("YYYY-MM-DD") ?? null });
    await fetch("/submit", { method: "POST", headers: { "Content-Type": "application/json" }, body });
    setReviewing(false);
    setResult("booked");
  }

  return (
    <Stack spacing={2} sx={{ width: 360 }}>
      <h1>Booking</h1>
      <p id="result" role="status">{result}</p>
      <TextField label="Name" {...text("name")} />
      <TextField label="Card number" {...text("card", inFours)} />
      <TextField label="Room" select {...text("room")}>
        <MenuItem value="single">Single</MenuItem>
        <MenuItem value="double">Double</MenuItem>
        <MenuItem value="suite">Suite</MenuItem>
      </TextField>
      <Autocomplete
        options={["Lima", "Lisbon", "Lyon", "Oslo"]}
        value={form.city}
        onChange={(_, city) => set("city", city)}
        renderInput={(params) => <TextField label="City" {...params} />}
      />
      <LocalizationProvider dateAdapter={AdapterDayjs}>
        {/* Fixed, so that neither today's date nor the lack of a mouse changes the calendar. */}
        <DatePicker
          label="Arrival"
          referenceDate={dayjs("2027-03-01")}
          desktopModeMediaQuery="@media all"
          value={form.arrival}
          onChange={(day) => set("arrival", day)}
        />
      </LocalizationProvider>
      <FormControlLabel label="Breakfast" control={<Checkbox {...toggle("breakfast")} />} />
      <FormControlLabel label="Newsletter" control={<Switch {...toggle("newsletter")} />} />
      <Button variant="contained" onClick={() => setReviewing(true)}>Review</Button>
      <Dialog open={reviewing} onClose={() => setReviewing(false)}>
        <DialogTitle>Review booking</DialogTitle>
        <DialogContent>
          <TextField label="Note" margin="dense" {...text("note")} />
        </DialogContent>
        <DialogActions>
          <Button onClick={() => setReviewing(false)}>Cancel</Button>
          <Button onClick={submit}>Confirm</Button>
        </DialogActions>
      </Dialog>
    </Stack>
  );
}

createRoot(document.getElementById("app")).render(<Booking />);
