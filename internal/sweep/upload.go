package sweep

import (
	"fmt"
	"time"

	"github.com/vakra-cluster/vakra/internal/console"
)

// uploadInterval is the time between two lines about an upload.
const uploadInterval = 5 * time.Second

// upload shows how far a push has come.
type upload struct {
	display      *console.Display
	sent, total  int64
	began, shown time.Time
}

func startUpload(display *console.Display, total int64) *upload {
	display.Note(fmt.Sprintf("pushing %s that the cluster does not have", megabytes(total)))
	now := time.Now()
	return &upload{display: display, total: total, began: now, shown: now}
}

func (u *upload) add(bytes int) {
	u.sent += int64(bytes)
	if now := time.Now(); now.Sub(u.shown) >= uploadInterval {
		speed := float64(u.sent) / now.Sub(u.began).Seconds()
		left := time.Duration(float64(u.total-u.sent)/speed) * time.Second
		u.display.Note(fmt.Sprintf("pushed %s of %s, %s/s, ETA %s", megabytes(u.sent), megabytes(u.total), megabytes(int64(speed)), left))
		u.shown = now
	}
}

func megabytes(size int64) string {
	if size < 100e3 {
		return fmt.Sprintf("%.1f kB", float64(size)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(size)/1e6)
}
