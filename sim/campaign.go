package sim

const (
	// CampaignStageCount is the number of the last stage of the campaign. Play may continue after it.
	CampaignStageCount = 24
	// BossInterval is the number of co-op stages from one boss to the next.
	BossInterval = 8
)

// Progress holds the totals of the co-op stages cleared in a row before the current one.
type Progress struct {
	StageCount uint16
	Played     Frame
}

// IsBossStage reports whether the wave of a co-op stage ends with a Boss.
func IsBossStage(stage int) bool { return stage > 0 && stage%BossInterval == 0 }

// IsCampaignWon reports whether the last stage of the campaign has just been cleared.
func (w *World) IsCampaignWon() bool {
	return w.Mode == Coop && w.Phase == Cleared && w.Stage == CampaignStageCount
}

// FindBoss returns the Boss, if it is on the field. Its initial armor is Wave.BossArmor.
func (w *World) FindBoss() (id TankID, found bool) {
	for id := TankID(MaxSeats); id < MaxTanks; id++ {
		if w.Tanks[id].Kind == Boss {
			return id, true
		}
	}
	return 0, false
}

// rearmBoss periodically gives the Boss one use of Rules.BossWeapon.
func (w *World) rearmBoss() {
	if interval := Frame(w.Rules.BossRearmInterval); interval == 0 || w.Played%interval != 0 {
		return
	}
	if id, found := w.FindBoss(); found {
		w.Tanks[id].Weapon, w.Tanks[id].Ammo = w.Rules.BossWeapon, 1
	}
}
