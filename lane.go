package toolcall

type lane uint8

const noLane lane = 0

func (p *Parser) express(data []byte) bool { return false }
func (p *Parser) leaveLane()               {}
func (p *Parser) enterLane()               {}
