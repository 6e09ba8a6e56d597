package browser

// personActs is told that the person acts in a tab through the live view.
func (s *Service) personActs(*tab, bool) {}
